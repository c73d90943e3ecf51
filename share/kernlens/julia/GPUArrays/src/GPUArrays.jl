"""
The names that scripts take from GPUArrays.jl 11. The array operations themselves are in the built-in
CUDA, the only back end here.
"""
module GPUArrays

using GPUArraysCore
using GPUArraysCore: neutral_element, unsafe_free!
using KernelAbstractions

export unsafe_free!
for name in names(GPUArraysCore)
    @eval export $name
end

end
