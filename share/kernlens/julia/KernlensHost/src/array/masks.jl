# Arrays of `Bool` as indices.

"From Julia 1.11 GPUArrays takes the values of a wrapper's mask for indices as it checks bounds, and `false` is outside."
Base.@nospecializeinfer function check_masks(@nospecialize(indices::Tuple))
    for position in 1:nfields(indices)
        index = getfield(indices, position)
        VERSION >= v"1.11" && index isa Base.LogicalIndex && index.mask isa GpuVector &&
            length(index)::Int < length(index.mask)::Int &&
            refuse_call(index.mask, "indexing a view or other wrapper with a device vector of `Bool`",
                        "index with `findall(mask)` instead")
    end
    return nothing
end

"Whether the vendor's dense arrays take a mask of another size than what it indexes. It may be `alone`, or one index of several."
takes_any_mask(::Vendor, alone::Bool) = false

"`indices`, with the positions that it selects in place of each mask that the vendor takes and Base would not."
Base.@nospecializeinfer function with_positions(@nospecialize(a::GpuArray), @nospecialize(indices::Tuple))
    alone, skipped = nfields(indices) == 1, 0
    for position in 1:nfields(indices)
        index = getfield(indices, position)
        if index isa AbstractArray{Bool}
            covered = alone ? (ndims(index) == 1 ? (length(a),) : size(a)) : size.((a,), skipped .+ (1:ndims(index)))
            if size(index) != Tuple(covered) && takes_any_mask(vendor_of(a), alone)::Bool
                indices = Base.setindex(indices, findall(index), position)
            end
            skipped += ndims(index)::Int
        else
            skipped += index isa Union{CartesianIndex,AbstractArray} ? length(Base.index_ndims(index))::Int : 1
        end
    end
    return indices
end
