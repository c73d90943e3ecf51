# Submodules that lack everything. They exist so that a script stops where it uses one, and not where
# it loads it.

export CUBLAS, CUFFT, CUPTI, CURAND, CUSOLVER, CUSPARSE, NVML, has_cusolvermg, has_nvml

module APIUtils end
module CUPTI end
module GPUCompiler end
module GPUToolbox end
module LLVMLoopInfo end

module CUSPARSE

using KernlensPortable: GPUArrays, no_sparse_arrays

for format in (:Vector, :MatrixBSR, :MatrixCOO, :MatrixCSC, :MatrixCSR)
    name = Symbol(:CuSparse, format)
    @eval begin
        export $name
        abstract type $name{Tv,Ti} <: GPUArrays.$(Symbol(:AbstractGPUSparse, format)){Tv,Ti} end
        (::Type{<:$name})(::Any...; options...) = no_sparse_arrays()
    end
end

end

module NVML
export has_nvml
has_nvml() = false
end

import .NVML: has_nvml
