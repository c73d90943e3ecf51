# What a back end offers besides launching kernels, with the defaults and the CPU's answers.

abstract type Backend end

if behaves_as(v"0.10")
    const GPU = Backend

    "Upstream compiles its kernels as a GPU's, with PoCL."
    struct CPU <: Backend end
else
    abstract type GPU <: Backend end

    "Runs kernels on the host. `static` chooses a thread schedule upstream, and has no effect here."
    struct CPU <: Backend
        static::Bool
        CPU(; static::Bool=false) = new(static)
    end

    isgpu(backend::Backend) = backend isa GPU
end

"The back end whose memory holds `array`."
function get_backend(array::AbstractArray)
    inner = parent(array)
    inner isa typeof(array) &&
        throw(ArgumentError("`KernelAbstractions.get_backend` has no method for $(typeof(array))"))
    return get_backend(inner)
end
get_backend(::Array) = CPU()

"An uninitialised array in the memory of `backend`."
allocate(backend::Backend, T::Type, dims::Integer...; options...) =
    allocate(backend, T, dims; options...)
allocate(::CPU, T::Type, dims::Tuple; unified::Bool=false) = Array{T}(undef, dims)

zeros(backend::Backend, T::Type, dims::Any...; options...) =
    fill!(allocate(backend, T, dims...; options...), zero(T))
ones(backend::Backend, T::Type, dims::Any...; options...) =
    fill!(allocate(backend, T, dims...; options...), one(T))

copyto!(::Backend, dest::AbstractArray, source::AbstractArray) = Base.copyto!(dest, source)

wraps_array(a::Any) = a isa Array || a isa AbstractArray && !(parent(a) isa typeof(a)) && wraps_array(parent(a))

function copyto!(::CPU, dest::AbstractArray, source::AbstractArray)
    wraps_array(dest) && wraps_array(source) || return Base.copyto!(dest, source)
    length(dest) == length(source) && !Base.mightalias(dest, source) || throw(KernlensHooks.Refusal(
        "`KernelAbstractions.copyto!` on `CPU()` needs two separate arrays of one length; `Base.copyto!` does not"))
    return Base.copyto!(dest, source)
end

# Every launch here has ended by the time it returns, and memory is never pinned or freed early.
synchronize(::Backend) = nothing
pagelock!(::Backend, ::AbstractArray) = nothing
unsafe_free!(::AbstractArray) = nothing

functional(::Backend) = true
supports_atomics(::Backend) = true
supports_float64(::Backend) = true
supports_unified(::Backend) = true

ndevices(::Backend) = 1
device(::Backend) = 1

function device!(backend::Backend, id::Int)
    id in 1:ndevices(backend) || throw(ArgumentError("there is no device $id"))
    return nothing
end

function priority!(::Backend, priority::Symbol)
    priority in (:low, :normal, :high) || error("a priority is :low, :normal or :high")
    return nothing
end
