// The calls that have nothing to do, since all work is done before its call returns and memory is
// in one place. They read no argument, so each serves for every version of its function.

#define KERNLENS_IDLE(name)                                                                        \
  extern "C" int name() { return 0; }

KERNLENS_IDLE(cuCtxSetCacheConfig)
KERNLENS_IDLE(cuCtxSetSharedMemConfig)
KERNLENS_IDLE(cuCtxSynchronize)
KERNLENS_IDLE(cuDevicePrimaryCtxRelease_v2)
KERNLENS_IDLE(cuDevicePrimaryCtxReset_v2)
KERNLENS_IDLE(cuDevicePrimaryCtxSetFlags)
KERNLENS_IDLE(cuDevicePrimaryCtxSetFlags_v2)
KERNLENS_IDLE(cuEventQuery)
KERNLENS_IDLE(cuEventSynchronize)
KERNLENS_IDLE(cuFuncSetCacheConfig)
KERNLENS_IDLE(cuMemAdvise)
KERNLENS_IDLE(cuMemAdvise_v2)
KERNLENS_IDLE(cuMemPrefetchAsync)
KERNLENS_IDLE(cuMemPrefetchAsync_v2)
KERNLENS_IDLE(cuModuleUnload)
KERNLENS_IDLE(cuPointerSetAttribute)
KERNLENS_IDLE(cuProfilerStart)
KERNLENS_IDLE(cuProfilerStop)
KERNLENS_IDLE(cuStreamDestroy_v2)
KERNLENS_IDLE(cuStreamQuery)
KERNLENS_IDLE(cuStreamSynchronize)
KERNLENS_IDLE(cuStreamWaitEvent)
