# Makes sample launches while the package is precompiled, so that a check compiles only its kernel.

function rehearse_launch()
    memory = zeros(UInt8, 128)
    array = CuDeviceArray{Float32,1,1}(device_pointer(Float32, memory), (4,))
    mark_unwritten!(memory)
    mark_copied!(UInt(pointer(memory)), UInt(pointer(memory)), 4)
    kernel = compile(NVIDIA, identity, Tuple{typeof(array)})
    GC.@preserve memory launch(kernel, identity, Any[array]; threads=2, blocks=(2, 1), shmem=16)
    return nothing
end

"Run the generators of device functions, which nothing else on the host does."
function rehearse_generators()
    P = LLVMPtr{Int32,AS.Global}
    for (f, types) in ((emit_shmem, (Type{Float32}, Val{4}, Val{false})), (fail_assertion, (Val{:text},)),
                       (emit_printf, (Val{:text}, Int32, Float64)), (emit_atomic, (typeof(+), P, Int32)),
                       (emit_compare_and_swap, (P, Int32, Int32)))
        code_lowered(f, types)
    end
    return nothing
end

"Drop every address, which means nothing in another process."
forget_rehearsal() = (empty!(ALLOCATIONS); nothing)

if ccall(:jl_generating_output, Cint, ()) == 1
    rehearse_launch()
    rehearse_generators()
    forget_rehearsal()
end
