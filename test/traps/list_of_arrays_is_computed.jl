using CUDA
corner!(out, tiles) = (out[1] = tiles[1, 2][1]; nothing)
tiles = map(i -> CUDA.fill(Float32(i), 3), [1 2; 3 4])
@cuda corner!(CUDA.zeros(1), tiles)
