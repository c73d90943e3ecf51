# NVIDIA's libraries need a GPU. On the virtual driver their commonest calls are computed on the
# host, in the memory of their arrays.

"A function of one of CUDA.jl's modules, and what is done in its place."
struct Routine
    compute::Function
    "The positions of the arguments that it writes to, where 0 is the last. None if it gives a number."
    outputs::Vector{Int}
    "The arithmetic that it takes, given the same arguments as `compute`."
    operations::Function
end

Routine(compute::Function, outputs::Int...; operations::Function=Returns(0)) =
    Routine(compute, Int[outputs...], operations)

"`value` as the host can use it, with the addresses of its device memory added to `addresses`."
function host_form(cuda::Module, addresses::Vector{Ptr{Cvoid}}, @nospecialize(value::Any))
    inner() = host_form(cuda, addresses, parent(value))
    value isa SubArray && return view(inner(), parentindices(value)...)
    value isa Base.ReshapedArray && return reshape(inner(), size(value))
    value isa Base.ReinterpretArray && return reinterpret(eltype(value), inner())
    value isa Union{cuda.CuArray,Ref} && parentmodule(typeof(value)) === cuda || return value
    T = eltype(value)
    address = reinterpret(Ptr{T}, Base.unsafe_convert(cuda.CuPtr{T}, value))
    push!(addresses, address)
    return unsafe_wrap(Array, address, value isa Ref ? () : size(value))
end

"Do `routine`, and return its last output or else its result."
function run_routine(routine::Routine, arguments::Vector{Any})
    cuda, addresses = project().stack.cuda, [Ptr{Cvoid}[] for _ in arguments]
    forms = Any[host_form(cuda, each...) for each in zip(addresses, arguments)]
    outputs = mod1.(routine.outputs, length(arguments))
    stale = count(claim, Iterators.flatten(addresses)) > 0
    bytes = sum(form::Any -> form isa AbstractArray ? length(form) * sizeof(eltype(form)) : 0, forms)
    computes = Hooks.may_compute(bytes, routine.operations(forms...))
    computes || !isempty(outputs) || throw(Hooks.NotComputed())
    result = computes ? GC.@preserve(arguments, routine.compute(forms...)) : nothing
    if stale || !computes
        isempty(outputs) ? Hooks.stale_read() : foreach(spoil, Iterators.flatten(addresses[outputs]))
    end
    return isempty(outputs) ? result : arguments[outputs[end]]
end

(routine::Routine)(@nospecialize(arguments::Any...)) = run_routine(routine, Any[arguments...])

"Have each of these functions of `mod`, where it defines one, call its replacement."
function replace_functions(mod::Module, replacements::Vector{Pair{Symbol,Any}})
    for (name, replacement) in replacements
        isdefined(mod, name) && parentmodule(getglobal(mod, name)) === mod &&
            Probe.disarm(mod, name, :($replacement(arguments...)))
    end
    return nothing
end

"Replace the calls of a library's module: a part of CUDA.jl 5, or a package of CUDA.jl 6."
function compute_on_host(root::Module)
    for (names, replacements) in ((:CUBLAS, :cuBLAS) => blas_routines, (:CUFFT, :cuFFT) => fft_routines,
                                  (:CURAND, :cuRAND) => random_routines)
        nameof(root) === names[2] && replace_functions(root, replacements())
        nameof(root) === :CUDA && pkgversion(root).major == 5 &&
            replace_functions(getglobal(root, names[1]), replacements())
    end
    return nothing
end
