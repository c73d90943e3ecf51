"Marks and ranges for a profiler. None listens, so only the code that they wrap is run."
module NVTX

macro range(args::Any...)
    return esc(args[end])
end

macro annotate(args::Any...)
    return :(Base.@__doc__ $(esc(args[end])))
end

macro mark(::Any...)
    return nothing
end

struct Domain
    name::String
end

isactive() = false

for name in (:mark, :enable_gc_hooks, :name_threads_julia, :name_category, :range_end)
    @eval $name(::Any...; options...) = nothing
end

# These give the depth of the range, or its number.
for name in (:range_push, :range_pop, :range_start)
    @eval $name(::Any...; options...) = 0
end

end
