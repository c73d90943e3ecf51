# What Metal.jl has and we lack. Any name after `Metal.` may be one, and is then kernlens's limit.

export MPS, MPSGraphs

KernlensPortable.define_absent_modules(Metal, :GPUCompiler, :LLVM, :MPS, :MPSGraphs, :ObjectiveC)
KernlensHooks.stand_in_for_names(MTL, r"", "", "")
KernlensHooks.stand_in_for_names(Metal, r"", """
    BatchedCommandQueue CommandBufferError MtlInlineTensor TensorOpsMatmul2D alloc free
    matmul2d_descriptor matmul2d_multiply matmul2d_multiply_accumulate""",
                                 "@autoreleasepool @bprofile BFloat16 InvalidIRError KernelError KernelException")
