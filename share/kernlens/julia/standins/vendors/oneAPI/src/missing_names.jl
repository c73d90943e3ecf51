# What oneAPI.jl has and we lack. Any name after `oneAPI.` may be one, and is then kernlens's limit.

export SYCL, oneMKL

KernlensPortable.define_absent_modules(oneAPI, :GPUCompiler, :LLVM, :SPIRVIntrinsics, :SYCL, :oneMKL)
KernlensHooks.stand_in_for_names(oneL0, r"",
                                 "compute_properties drivers memory_properties module_properties properties", "")
KernlensHooks.stand_in_for_names(oneAPI, r"", "sycl_context sycl_device sycl_platform sycl_queue",
                                 "InvalidIRError KernelError add_sat mad_sat nan sub_sat upsample")
