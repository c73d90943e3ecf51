# Host functions that do nothing here, and so would pass inside a kernel. CUDA.jl's call the driver,
# and these GPU forms do the same, so that a kernel which calls one is refused as it is there.

KernlensDevice.@gpu NVIDIA synchronize() = (ccall((:cuStreamSynchronize, "libcuda"), Cint, ()); nothing)
KernlensDevice.@gpu NVIDIA device() = (ccall((:cuCtxGetDevice, "libcuda"), Cint, ()); CuDevice(0))
