# CUDA.jl 5.9 defines some intrinsics for the host too, whose compiler aborts on them even in a branch that is not
# taken, unless the optimiser removes it. In 6.3 they throw there; which release before it first did so is not known.

const BARE_INTRINSICS = (:sync_threads, :sync_threads_count, :sync_threads_and, :sync_threads_or, :sync_warp,
                         :barrier_sync, :threadfence, :threadfence_block, :threadfence_system, :shfl_sync,
                         :shfl_up_sync, :shfl_down_sync, :shfl_xor_sync, :vote_all_sync, :vote_any_sync,
                         :vote_uni_sync, :vote_ballot_sync, :clock, :nanosleep)

"Whether the host's optimised code for the call `signature` still holds a function that only a GPU has."
function keeps_device_function(@nospecialize(signature::Type), seen::Base.IdSet{Any}=Base.IdSet{Any}())
    signature in seen && return false
    push!(seen, signature)
    for (code, _) in Base.code_typed_by_type(signature), (position, statement) in enumerate(code.code)
        Meta.isexpr(statement, :invoke) || continue
        callee = statement.args[1] isa Core.CodeInstance ? statement.args[1].def : statement.args[1]
        callee.def.module === KernlensDevice && callee.def.name in (:fail_on_host, :host_call) && return true
        is_error_path = code.ssavaluetypes[position] === Union{} && Base.moduleroot(callee.def.module) in (Base, Core)
        !is_error_path && keeps_device_function(callee.specTypes, seen) && return true
    end
    return false
end

"Leave the trial `job` unjudged if one of `calls` may be an intrinsic that the host has to compile."
function doubt_bare_intrinsics(job::Vector{Any}, calls::Vector{Symbol})
    position = findfirst(in(BARE_INTRINSICS), calls)
    (position === nothing || behaves_as(v"6.3")) && return nothing
    context = KA.CompilerMetadata{KA.HostLane,typeof(job[2])}
    keeps_device_function(Tuple{typeof(job[1]),context,map(Core.Typeof, job[3])...}) || return nothing
    throw(Unsupported("`$(calls[position])` in a branch that is not taken on `CPU()`, before CUDA.jl 6.3"))
end
