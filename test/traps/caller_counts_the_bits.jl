using CUDA
parent(node::Int) = node >> 1
depth!(out) = (i = threadIdx().x; out[i] = 32 - leading_zeros(parent(i)); nothing)
@cuda threads=8 depth!(CUDA.zeros(Int, 8))
