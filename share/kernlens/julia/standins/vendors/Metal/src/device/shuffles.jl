# Shuffles and votes among the lanes of a SIMD-group, and of each four of them.

const Shuffled = Union{Float32,Float16,Int32,UInt32,Int16,UInt16,Int8,UInt8}

for (prefix, width) in (:simd_ => Device.WARP_SIZE, :quad_ => 4)
    for (name, place) in (:shuffle => :(by - 1), :shuffle_xor => :(own ⊻ by), :shuffle_down => :(own + by),
                          :shuffle_up => :(own - by))
        @eval @intrinsic APPLE @inline function $(Symbol(prefix, name))(value::T, by::Integer)::T where {T<:Shuffled}
            own = Device.segment_place($width)
            return Device.segment_value(value, $place % Int32, $width)
        end
    end

    for (name, move) in (:shuffle_and_fill_down => +, :shuffle_and_fill_up => -)
        @eval @intrinsic APPLE @inline function $(Symbol(prefix, name))(value::T, filling::T, by::Integer,
                                                                        modulo::Integer=$width)::T where {T<:Shuffled}
            place = $move(Device.segment_place(modulo), by % Int32)
            wrapped = place & (modulo - 1) % Int32
            return ifelse(place == wrapped, Device.segment_value(value, wrapped, modulo),
                          Device.segment_value(filling, wrapped, modulo))
        end
    end

    local ballot = Symbol(prefix, :ballot)
    @eval begin
        @intrinsic APPLE @inline $ballot(vote::Bool)::UInt64 =
            Device.lane_votes(vote) >> (Device.own_lane() & -UInt32($width)) & $(UInt64(1) << width - 1)
        @inline $(Symbol(prefix, :vote_all))(votes::UInt64) = $ballot(true) & ~votes == 0
        @inline $(Symbol(prefix, :vote_any))(votes::UInt64) = $ballot(true) & votes != 0
    end

    for name in split("shuffle shuffle_xor shuffle_down shuffle_up shuffle_and_fill_down shuffle_and_fill_up ballot \
                       vote_all vote_any")
        @eval export $(Symbol(prefix, name))
    end
end
