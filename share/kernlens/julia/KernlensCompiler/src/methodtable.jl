"The table that GPUCompiler puts between every back end's and Julia's own, where it has one."
const SHARED_TABLE = Ref{Union{Nothing,Core.MethodTable}}(nothing)

"""
The overlay table in front of Julia's own. If `lookup` is set it answers instead, as
`lookup(signature, limit, overlay)`, which is how `blame` hides methods.
"""
struct DeviceTable <: CC.MethodTableView
    overlay::CC.OverlayMethodTable
    lookup::Any
end

const Matches = INTEGRATED_CACHE ? CC.MethodLookupResult : CC.MethodMatchResult

"`overlay`, or the shared table if only that has methods for `signature`."
function serving(@nospecialize(signature::Type), overlay::CC.OverlayMethodTable)
    shared = SHARED_TABLE[]
    shared === nothing && return overlay
    lacks(table::Core.MethodTable) = isempty(Base._methods_by_ftype(signature, table, -1, overlay.world)::Vector{Any})
    return lacks(shared) || !lacks(overlay.mt) ? overlay : CC.OverlayMethodTable(overlay.world, shared)
end

CC.isoverlayed(::DeviceTable) = true
CC.findsup(@nospecialize(signature::Type), table::DeviceTable) =
    CC.findsup(signature, serving(signature, table.overlay))

function CC.findall(@nospecialize(signature::Type), table::DeviceTable; limit::Int=-1)
    overlay = serving(signature, table.overlay)
    table.lookup === nothing && return CC.findall(signature, overlay; limit)
    return table.lookup(signature, limit, overlay)::Union{Nothing,Matches}
end

"The `Core.MethodMatch`es of a call, most specific first, however many there are."
function method_matches(@nospecialize(signature::Type), table::DeviceTable)
    found = CC.findall(signature, table)
    found === nothing && return Any[]
    return (found isa CC.MethodLookupResult ? found : found.matches).matches
end
