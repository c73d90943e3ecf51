# The 8×8 matrices of a SIMD-group. Here every lane holds all of one, by columns.

export MtlSimdgroupMatrix, simdgroup_load, simdgroup_multiply, simdgroup_multiply_accumulate, simdgroup_store

const Tile{T} = NTuple{64,VecElement{T}}
const Origin = NTuple{2,Int}

"Where the tile's element `number`, counted from 0, lies in `array`."
@inline function tile_index(array::MtlDeviceArray, (top, left)::Origin, number::Int,
                            ::Val{by_columns}) where {by_columns}
    row, column = by_columns ? (number & 7, number >> 3) : (number >> 3, number & 7)
    return top + row + (left - 1 + column) * size(array, 1)
end

@intrinsic APPLE function simdgroup_load(array::MtlDeviceArray{T}, origin::Origin=(1, 1),
                                         order::Val=Val(true))::Tile{T} where {T<:AbstractFloat}
    Device.lane_barrier()
    return ntuple(i::Int -> VecElement(@inbounds array[tile_index(array, origin, i - 1, order)]), Val(64))
end

@intrinsic APPLE function simdgroup_store(tile::Tile{T}, array::MtlDeviceArray{T}, origin::Origin=(1, 1),
                                          order::Val=Val(true))::Nothing where {T<:AbstractFloat}
    Device.lane_barrier()
    for number in Int(Device.own_lane()):Int(Device.present_lanes()):63
        @inbounds array[tile_index(array, origin, number, order)] = tile[number+1].value
    end
    return Device.lane_barrier()
end

@inline simdgroup_matrix_init_filled(value::AbstractFloat) = ntuple(Returns(VecElement(value)), Val(64))

@noinline function product_element(a::Tile{T}, b::Tile{T}, total::T, number::Int) where {T}
    for k in 0:7
        total = @inbounds muladd(a[number&7+8k+1].value, b[number&~7+k+1].value, total)
    end
    return VecElement(total)
end

@intrinsic APPLE simdgroup_multiply_accumulate(a::Tile{T}, b::Tile{T}, c::Tile{T}) where {T<:AbstractFloat} =
    ntuple(i::Int -> product_element(a, b, c[i].value, i - 1), Val(64))

@inline simdgroup_multiply(a::Tile{T}, b::Tile{T}) where {T} =
    simdgroup_multiply_accumulate(a, b, simdgroup_matrix_init_filled(zero(T)))

struct MtlSimdgroupMatrix{T,Rows,Columns}
    data::Tile{T}
end

const TileMatrix{T} = MtlSimdgroupMatrix{T,8,8}

@inline TileMatrix{T}(value::T) where {T<:AbstractFloat} = TileMatrix{T}(simdgroup_matrix_init_filled(value))
@inline Base.zero(::Type{TileMatrix{T}}) where {T} = TileMatrix{T}(zero(T))
Base.size(::Union{TileMatrix,Type{<:TileMatrix}}) = (8, 8)
Base.eltype(::Type{<:MtlSimdgroupMatrix{T}}) where {T} = T

@inline simdgroup_load(::Type{TileMatrix{T}}, array::MtlDeviceArray{T}, origin::Origin=(1, 1)) where {T} =
    TileMatrix{T}(simdgroup_load(array, origin))
@inline simdgroup_store(matrix::TileMatrix{T}, array::MtlDeviceArray{T}, origin::Origin=(1, 1)) where {T} =
    simdgroup_store(matrix.data, array, origin)
@inline Base.:*(a::M, b::M) where {M<:TileMatrix} = M(simdgroup_multiply(a.data, b.data))
@inline Base.muladd(a::M, b::M, c::M) where {M<:TileMatrix} = M(simdgroup_multiply_accumulate(a.data, b.data, c.data))
