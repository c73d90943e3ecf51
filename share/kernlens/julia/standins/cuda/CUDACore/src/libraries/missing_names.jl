# What the submodules of CUDA.jl 5.9.6 have and ours lack.

const ANY_NAME = r""

stand_in_for_names(CUBLAS, r"^(?:cublas|CUBLAS_|xt_)", "CUBLASError", """
    band bandex gbmv gbmv! gels_batched gels_batched! gemmExComputeType gemm_grouped_batched
    gemm_grouped_batched! geqrf_batched geqrf_batched! getrf_batched getrf_batched!
    getrf_strided_batched getrf_strided_batched! getri_batched getri_batched!
    getri_strided_batched! getrs_batched getrs_batched! getrs_strided_batched
    getrs_strided_batched! handle hbmv hbmv! her2! libcublas math_mode! matinv_batched rotg!
    rotm! rotmg! sbmv sbmv! spmv spmv! spr! syrkx syrkx! tbmv tbmv! tbsv tbsv! unband
    unsafe_batch unsafe_strided_batch CublasFloat CublasReal CublasComplex""")
stand_in_for_names(CUFFT, r"^(?:cufft|CUFFT_)", "AbstractFFTs CUFFTError", """
    CuFFTPlan ScaledPlan libcufft normalization plan_inv unsafe_execute!
    unsafe_execute_trailing!""")
stand_in_for_names(CURAND, r"^(?:curand|CURAND_)", "CURANDError", "libcurand make_seed")
stand_in_for_names(CUSOLVER, r"^(?:cusolver|CUSOLVER_|CuSolver|csr|mg_|spqr_|spcholesky_|X[a-z]{4})",
                   "CUSOLVERError metisnd symamd symmdq symrcm zfd", """
    ApproximateAlgorithm CuSVDBatched SVDAlgorithm SparseCholesky SparseQR dense_handle gebrd!
    gels! gesv! gesvda! heevjBatched! hegvj! larft! libcusolver potrfBatched! potrsBatched!
    sparse_handle syevjBatched! sygvj! sytrf! sytrs! trtri!""")
stand_in_for_names(CUSPARSE, ANY_NAME, """
    AbstractCuSparseMatrix CUSPARSEError CuSparseArrayCSR CuSparseMatrix CuSparseVecOrMat axpby
    axpby! bmm! color gather! geam gemm gemm! gemv gemvi! gtsv2 gtsv2! ic02 ic02! ilu02 ilu02!
    mm! mv! rot! scatter! sddmm! sm! sm2 sm2! sort_coo sort_csc sort_csr sv! sv2 sv2! vv!""",
                   "CuSparseDeviceMatrixCSC CuSparseDeviceMatrixCSR CuSparseDeviceVector")
stand_in_for_names(CUPTI, ANY_NAME, "CUPTIError", "ActivityConfig CallbackConfig")
stand_in_for_names(NVML, ANY_NAME, "NVMLError", """
    Device clock_info compute_processes energy_consumption power_usage utilization_rates""")
stand_in_for_names(NVTX, ANY_NAME, "", "StringHandle")
behaves_as(v"6") ||
    stand_in_for_names(Mem, r"^unsafe_copy[23]d!$", "", "ArrayBuffer")
stand_in_for_names(Profile, ANY_NAME, "", "profile_externally profile_internally")
stand_in_for_names(APIUtils, ANY_NAME, "@debug_ccall HandleCache with_workspace with_workspaces", "")
stand_in_for_names(GPUToolbox, ANY_NAME, "@checked @gcsafe_ccall @memoize LazyInitialized", "")
stand_in_for_names(GPUCompiler, ANY_NAME, "CompilerConfig CompilerJob InvalidIRError KernelError", "")
stand_in_for_names(LLVM, ANY_NAME, "", "")
stand_in_for_names(LLVM.Interop, ANY_NAME, "@typed_ccall addrspacecast call_function create_function", "")
stand_in_for_names(LLVMLoopInfo, ANY_NAME, "@loopinfo", "")
