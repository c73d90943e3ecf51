"""
The overlay table in front of Julia's own. If `lookup` is set it answers instead, as
`lookup(signature, limit, overlay)`, which is how `blame` hides methods.
"""
struct DeviceTable <: CC.MethodTableView
    overlay::CC.OverlayMethodTable
    lookup::Any
end

const Matches = INTEGRATED_CACHE ? CC.MethodLookupResult : CC.MethodMatchResult

CC.isoverlayed(::DeviceTable) = true
CC.findsup(@nospecialize(signature::Type), table::DeviceTable) =
    CC.findsup(signature, table.overlay)

function CC.findall(@nospecialize(signature::Type), table::DeviceTable; limit::Int=-1)
    table.lookup === nothing && return CC.findall(signature, table.overlay; limit)
    return table.lookup(signature, limit, table.overlay)::Union{Nothing,Matches}
end

"The `Core.MethodMatch`es of a call, most specific first, however many there are."
function method_matches(@nospecialize(signature::Type), table::DeviceTable)
    found = CC.findall(signature, table)
    found === nothing && return Any[]
    return (found isa CC.MethodLookupResult ? found : found.matches).matches
end
