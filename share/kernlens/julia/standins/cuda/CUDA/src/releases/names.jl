# The modules of CUDA.jl 6, and those of its new names that we lack.

"For each release, the names that it exports and those that it has made public."
const LATER_NAMES = (
    v"6" => ("""CuDistributedSharedArray HandleCache blockIdxInCluster clusterDim clusterIdx cluster_arrive
                cluster_arrive_relaxed cluster_wait gridClusterDim linearBlockIdxInCluster linearClusterSize""",
             "KernelAdaptor device_pointer host_pointer is_tegra supports_hmm"),
    v"6.1" => ("", "AbstractBackend DefaultBackend LLVMBackend kernel_compile kernel_convert"),
    v"6.2" => ("target_feature_set", ""),
    v"6.3" => ("trigger_programmatic_launch_completion grid_dependency_synchronize",
               "KernelCall kernel_launch rebind"))

for (release, (exported, qualified)) in LATER_NAMES
    has_names_of(release) || continue
    KernlensHooks.define_lacking(CUDA, exported; exported=true)
    KernlensHooks.define_lacking(CUDA, qualified)
end

if behaves_as(v"6")
    @eval module CUDACore using GPUArraysCore end
    add_internals(CUDACore)
    for name in names(CUDA; all=true, imported=true)
        isdefined(CUDA, name) && !(name in (:CUDACore, :eval, :include)) && !startswith(String(name), '#') &&
            Core.eval(CUDACore, :(import ..CUDA: $name))
    end
else
    const CUDACore = CUDA
end

if has_names_of(v"6")
    const cuBLAS, cuFFT, cuRAND, cuSOLVER, cuSPARSE, CUDATools = CUBLAS, CUFFT, CURAND, CUSOLVER, CUSPARSE, CUDA
    export CUDACore, CUDATools, cuBLAS, cuFFT, cuRAND, cuSOLVER, cuSPARSE
end
