"""
What a GPU runtime tells the probe. The runtime calls the functions here and the probe installs an
`Observer`, so neither depends on the other and each is precompiled on its own.

With no observer installed every kernel counts as valid, and a launch does nothing.
"""
module KernlensHooks

const Dim3 = NTuple{3,Int}

"A kernel that the script asked to have compiled."
Base.@kwdef struct Request
    "The callable's type and the arguments' types, as the device sees them."
    signature::Type
    "The name that the user knows the kernel by."
    name::String
    "`:cuda` for any vendor's own macro, `:kernelabstractions`, or the array operation (`:broadcast`, `:map`, ...)."
    origin::Symbol
    "The overlay table that holds the GPU forms of device functions."
    method_table::Core.MethodTable
    always_inline::Bool = false
    fastmath::Bool = false
    "The script launches it on KernelAbstractions' `CPU()`."
    on_cpu::Bool = false
    "The back end whose rules judge it, and the one whose package launches it, as `--backend` spells them."
    backend::Symbol = :cuda
    written_for::Symbol = backend
    "The architecture that the launch asks for, as in `sm_90` or `sm_90a`; empty for none."
    arch::String = ""
    ptx::VersionNumber = PTX_VERSION[]
    "The most threads in a block, the most registers, and the fewest blocks at once, that it is compiled for; 0 for any."
    bounds::NTuple{3,Int} = (0, 0, 0)
end

"What `request` decides of the globals through which device code asks for its target. Lowering defines the others."
function target_constants(request::Request)
    constants = Pair{String,UInt32}["ptx_major" => request.ptx.major, "ptx_minor" => request.ptx.minor]
    features::UInt32 = endswith(request.arch, 'a') ? 2 : endswith(request.arch, 'f') ? 1 : 0
    return isempty(request.arch) ? constants : push!(constants, "sm_features" => features)
end

"The answer to a `Request`."
struct Kernel
    id::Int
    valid::Bool
end

"What a kernel takes of an NVIDIA GPU. The defaults stand in where kernlens cannot tell."
Base.@kwdef struct Usage
    registers::Int = 32
    local_bytes::Int = 0
    "Of static shared memory."
    shared_bytes::Int = 0
    "The threads that its registers allow on a multiprocessor."
    resident_threads::Int = 2048
end

"One launch of a kernel."
Base.@kwdef struct Launch
    kernel::Kernel
    "The callable and its arguments, converted for the device."
    values::Vector{Any}
    blocks::Dim3
    threads::Dim3
    "Bytes of dynamic shared memory."
    shmem::Int = 0
    cooperative::Bool = false
    "What this kernel allows of threads in a block, and of `shmem`."
    max_threads::Int = 1024
    max_shmem::Int = 0
    "Every device allocation that `values` can point into, each once."
    buffers::Vector{Vector{UInt8}}
    "For each buffer, a bit for each of its bytes that was written; `nothing` if all were."
    written::Vector{Union{Nothing,Vector{UInt8}}} = Union{Nothing,Vector{UInt8}}[]
    "The shape in which the kernel sees its blocks, where the grid is that shape flattened."
    shape::Vector{Int} = Int[]
    "The lanes of a warp; 0 for the back end's usual number."
    lanes::Int = 0
    "Some of the buffers hold values that were not computed."
    stale::Bool = false
    "An address in none of the buffers is a fault. Otherwise the outcome is then `:stray`."
    complete::Bool = false
end

"What came of a launch."
Base.@kwdef struct Outcome
    "`:completed`, `:faulted`, `:unfinished` if it ran in part or not at all, or `:stray`."
    status::Symbol
    "Why it has no results, as a sentence about \"it\"; or the stray address."
    reason::String = ""
    "The results depend on the order of threads, as after an atomic exchange."
    order_dependent::Bool = false
end

"Thrown for an operation that the vendor's package refuses on the host, after `refused` has reported it."
struct Refusal <: Exception
    message::String
end

"""
Thrown where a script needs a part of a package that the built-in runtime lacks. Making one reports it,
so that no `catch` can hide it.
"""
struct Unsupported <: Exception
    feature::String

    function Unsupported(feature::String)
        Base.invokelatest(on_unsupported, OBSERVER[], feature)
        return new(feature)
    end
end

Base.showerror(io::IO, e::Refusal) = print(io, e.message)
Base.showerror(io::IO, e::Unsupported) = print(io, "kernlens's built-in runtime lacks ", e.feature)

abstract type Observer end
struct Absent <: Observer end

const OBSERVER = Ref{Observer}(Absent())

"Whether kernels on KernelAbstractions' `CPU()` are judged as a GPU would judge them."
const JUDGES_CPU_KERNELS = Ref(false)

"The back ends that portable kernels are judged for, beside the one that launches them."
const BACKENDS = Symbol[]

"By back end, the fields of `KernlensCompiler.Dialect` that hold for its GPUCompiler. Set before its first kernel."
const COMPILER_CHANGES = Dict{Symbol,Vector{Symbol}}()

"The compute capability of the NVIDIA GPU that scripts see, if the user has chosen one."
const CAPABILITY = Ref{Union{Nothing,VersionNumber}}(nothing)

"The newest PTX that the back end writes. That is Julia's LLVM, unless the runtime has another."
const PTX_VERSION = Ref(Base.libllvm_version < v"16" ? v"7.5" : Base.libllvm_version < v"17" ? v"7.8" :
                        Base.libllvm_version < v"19" ? v"8.3" : v"8.7")

# `invokelatest` keeps the runtime's compiled code valid when the probe adds its methods.
"Have a kernel judged. Cheap for a request that was seen before."
compile(request::Request) = Base.invokelatest(on_compile, OBSERVER[], request)::Kernel

usage(kernel::Kernel) = Base.invokelatest(on_usage, OBSERVER[], kernel)::Usage

"The names of the vendors' functions, and of GPU forms, that the code of `kernel` may call from outside the runtime."
vendor_calls(kernel::Kernel) = Base.invokelatest(on_vendor_calls, OBSERVER[], kernel)::Vector{Symbol}

"Offer a launch, also of an invalid kernel. The observer runs it, and changes its buffers."
launch(launch::Launch) = Base.invokelatest(on_launch, OBSERVER[], launch)::Outcome

"""
The code of `f` at `stage`: a list for `:lowered` and `:typed`, and text for `:warntype`, `:llvm`, `:native` and
`:sass`.
"""
reflect(stage::Symbol, @nospecialize(f::Any), request::Request) =
    Base.invokelatest(on_reflect, OBSERVER[], stage, f, request)

"A kernel that reaches this call launches the kernel `Signature`, which is then judged too."
@noinline launches_child(::Type{Signature}) where {Signature} = nothing

"Report a scalar read or write of a device array; the script then goes on as if it were allowed."
scalar_indexing(operation::Symbol) =
    Base.invokelatest(on_scalar_indexing, OBSERVER[], operation)::Nothing

"""
Report an array operation whose element type `result` is not one that a device array can hold, and
throw `Refusal`. `signature` is the call that computes one element from device values.
"""
function refused(operation::Symbol, @nospecialize(signature::Type), @nospecialize(result::Type),
                 method_table::Core.MethodTable, backend::Symbol=:cuda)
    request = Request(; signature, name=String(operation), origin=operation, method_table, backend)
    Base.invokelatest(on_refusal, OBSERVER[], request, result)
    throw(Refusal("GPU $operation with element type $result is not possible"))
end

on_compile(::Absent, ::Request) = Kernel(0, true)
on_usage(::Absent, ::Kernel) = Usage()
on_launch(::Absent, ::Launch) = Outcome(; status=:completed)
on_scalar_indexing(::Absent, operation::Symbol) = throw(Refusal("scalar $operation is disallowed"))
on_refusal(::Absent, ::Request, @nospecialize(::Type)) = nothing
on_reflect(::Absent, ::Symbol, ::Any, ::Request) = ""
on_unsupported(::Observer, ::String) = nothing
on_vendor_calls(::Observer, ::Kernel) = Symbol[]

include("lacking.jl")
include("fields.jl")
include("generations.jl")
include("uncomputed.jl")
include("pacing.jl")

end
