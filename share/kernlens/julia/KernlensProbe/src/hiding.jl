# Method lookup as if some methods had never been defined, for `kernlens blame`.

"The package that a module's methods speak for. An extension speaks for the package it is part of."
function home_package(mod::Module)
    package = package_of(mod)
    path = pathof(package)
    is_extension = path !== nothing && "ext" in last(splitpath(path), 3)
    is_extension || return package
    sources = joinpath(pkgdir(package), "src")
    roots = Base.loaded_modules_array()
    index = findfirst(root::Module -> dirname(something(pathof(root), "")) == sources, roots)
    return index === nothing ? package : roots[index]
end

"Whether a method extends another package's function, and is not part of Julia or the GPU stack."
function is_foreign(method::Method)
    root = Base.moduleroot(method.module)
    if root !== Main && is_library_file(something(pathof(root), ""))
        return false
    end
    types = declared_types(method)
    callable = types[1] === typeof(Core.kwcall) && length(types) >= 3 ? types[3] : types[1]
    return !mentions_package(callable, home_package(method.module))
end

"""
Whether a foreign method may be hidden from a call. One that a package wrote for its own type is
what a call with that type means, so the kernel would be another program without it.
"""
function is_intruder(method::Method, @nospecialize(call::Type))
    package = home_package(method.module)
    return !(mentions_package(method.sig, package) && mentions_package(call, package))
end

"The method that had the same signature until `method` was defined, or `nothing`."
function overwritten_by(method::Method)
    isdefined(method, :external_mt) && return nothing
    match, _ = CC._findsup(method.sig, nothing, method.primary_world - 1)
    return match !== nothing && match.method.sig == method.sig ? match.method : nothing
end

"Every method of a callable in order of precedence, with those that foreign ones overwrote."
function ranked_methods(@nospecialize(F::Type), overlay::CC.OverlayMethodTable)
    overlays = Base._methods_by_ftype(Tuple{F,Vararg{Any}}, overlay.mt, -1, overlay.world)
    ranked = overlays isa Vector ? Method[match.method for match in overlays] : Method[]
    for method in methods_of(F, overlay.world)
        push!(ranked, method)
        while is_foreign(ranked[end])
            older = overwritten_by(ranked[end])
            older === nothing && break
            push!(ranked, older)
        end
    end
    return unique!(ranked)
end

"All that could serve a call. Julia's own lookup leaves out the methods that others shadow."
struct Contenders
    matches::Vector{Core.MethodMatch}
    "The methods among them that may be hidden."
    intruders::Vector{Method}
end

function Contenders(@nospecialize(call::Type), ranked::Vector{Method})
    found = Contenders(Core.MethodMatch[], Method[])
    for method in ranked
        common, parameters = ccall(:jl_type_intersection_with_env, Any, (Any, Any), call,
                                   method.sig)::Core.SimpleVector
        common === Union{} && continue
        push!(found.matches, Core.MethodMatch(common, parameters, method, call <: method.sig))
        if is_foreign(method) && is_intruder(method, call)
            push!(found.intruders, method)
        end
    end
    return found
end

"Whether `winner`, which is ranked first, takes every call that `match` stands for."
function shadows(winner::Method, match::Core.MethodMatch)
    match.spec_types <: winner.sig || return false
    return isdefined(winner, :external_mt) || winner.sig == match.method.sig ||
           Base.morespecific(winner.sig, match.method.sig)
end

"What lookup would find without the `hidden` methods, or `nothing` if that is more than `limit`."
function remaining_matches(contenders::Contenders, hidden::Base.IdSet{Method}, limit::Int)
    remaining = Any[]
    for match in contenders.matches
        is_out = match.method in hidden ||
                 any(winner::Core.MethodMatch -> shadows(winner.method, match), remaining)
        is_out || push!(remaining, match)
        0 <= limit < length(remaining) && return nothing
    end
    return remaining
end

"The matches in what `CC.findall` returns, which Julia 1.10 wraps."
function lookup_result(found::KernlensCompiler.Matches)
    return found isa CC.MethodLookupResult ? found : found.matches
end

"Matches in the form that `CC.findall` returns. Two that cover the call are an ambiguity."
function as_lookup(matches::Vector{Any}, world::UInt)
    ambiguous = count(match::Core.MethodMatch -> match.fully_covers::Bool, matches) > 1
    result = CC.MethodLookupResult(ambiguous ? Any[] : matches, CC.WorldRange(world, typemax(UInt)),
                                   ambiguous)
    @static if KernlensCompiler.INTEGRATED_CACHE
        return result
    else
        overlayed = any(match::Core.MethodMatch -> isdefined(match.method, :external_mt), matches)
        return CC.MethodMatchResult(result, overlayed)
    end
end
