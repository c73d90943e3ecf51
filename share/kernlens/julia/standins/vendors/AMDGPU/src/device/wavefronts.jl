# Shuffles, votes and reductions among the lanes of a wavefront, which count from 0.

export wavefrontsize

@intrinsic AMD @inline wavefrontsize()::Cuint = Common.lane_count()
@intrinsic AMD @inline ballot(vote::Bool)::UInt64 = Common.lane_votes(vote)

@inline activemask() = ballot(true)
@inline activelane() = count_ones(activemask() & Common.earlier_lanes(false)) % Cuint

@inline bpermute(address::Cint, value::Cint) =
    Common.lane_value(value, (address >> 2) % UInt32 & (wavefrontsize() - 0x1))
@inline readfirstlane(value::Any) = Common.lane_value(value, trailing_zeros(activemask()) % UInt32)
@inline wfbcast(value::Union{UInt32,UInt64}, lane::Cuint) = Common.lane_value(value, lane)

for (name, place) in (:shfl => :(by & (width - 0x1)), :shfl_up => :(own - by), :shfl_down => :(own + by),
                      :shfl_xor => :(own ⊻ by))
    @eval @intrinsic AMD @inline function $name(value::Any, by::Cint, width::Cuint=wavefrontsize())
        own = Common.segment_place(width)
        return Common.segment_value(value, $place % Int32, width)
    end
    @eval @inline $(Symbol(name, :_sync))(::UInt64, value::Any, by::Any, width::Any=wavefrontsize()) =
        $name(value, by, width)
end

@inline ballot_sync(mask::UInt64, vote::Bool) = ballot(vote) & mask
@inline any_sync(mask::UInt64, vote::Bool) = ballot_sync(mask, vote) != 0
@inline all_sync(mask::UInt64, vote::Bool) = ballot_sync(mask, vote) == mask

@inline wfany(vote::Cint) = ballot(vote != 0) != 0
@inline wfall(vote::Cint) = ballot(vote == 0) == 0
@inline wfsame(vote::Cint) = wfall(vote) | !wfany(vote)

for (name, op, empty) in ((:add, +, :(zero(T))), (:max, max, :(typemin(T))), (:min, min, :(typemax(T))),
                          (:and, &, :(~zero(T))), (:or, |, :(zero(T))), (:xor, xor, :(zero(T))))
    Types = name in (:add, :max, :min) ? Union{Common.AtomicInteger,Base.IEEEFloat} : Common.AtomicInteger
    @eval begin
        @intrinsic AMD @inline wfred(::typeof($op), value::T) where {T<:$Types} =
            Common.fold_lanes($op, value, typemax(UInt64), $empty)
        @intrinsic AMD @inline wfscan(::typeof($op), value::T, inclusive::Bool) where {T<:$Types} =
            Common.fold_lanes($op, value, Common.earlier_lanes(inclusive), $empty)
        @inline $(Symbol(:wfred_, name))(value::$Types) = wfred($op, value)
        @inline $(Symbol(:wfscan_, name))(value::$Types, inclusive::Bool) = wfscan($op, value, inclusive)
    end
end
