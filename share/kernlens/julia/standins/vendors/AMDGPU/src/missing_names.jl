# What AMDGPU.jl has and we lack. Any name after `AMDGPU.` may be one, and is then kernlens's limit.

KernlensPortable.define_absent_modules(AMDGPU, :Compiler, :GPUCompiler, :HSA, :LLVM, :MIOpen, :hipTENSOR, :rocBLAS,
                                       :rocFFT, :rocRAND, :rocSOLVER, :rocSPARSE)

for mod in (HIP, Runtime, Mem)
    KernlensHooks.stand_in_for_names(mod, r"", "", "")
end

KernlensHooks.stand_in_for_names(Device, r"", "WMMA", "permute sendmsg sendmsghalt")
KernlensHooks.stand_in_for_names(AMDGPU, r"", "", "BFloat16 InvalidIRError KernelError")
