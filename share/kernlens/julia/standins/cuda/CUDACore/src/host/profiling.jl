# The profiler, which runs the code once and measures nothing.

module Profile

using KernlensHooks: Unsupported

struct ProfileResults end

Base.show(io::IO, ::ProfileResults) = print(io, "No profile: the code ran without a GPU.")
Base.getproperty(::ProfileResults, ::Symbol) = throw(Unsupported("the profiler's tables"))

start() = nothing
stop() = nothing

end

"With `external=true` this gives the code's value, and otherwise the profile."
macro profile(args::Any...)
    code = esc(args[end])
    return :(external = true) in args[1:end-1] ? code : :($code; Profile.ProfileResults())
end

macro bprofile(args::Any...)
    return :($(esc(args[end])); Profile.ProfileResults())
end
