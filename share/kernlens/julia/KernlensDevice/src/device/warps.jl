# Shuffles and votes among the lanes of a warp.

const Word = Union{Int32,UInt32,Float32}

for (name, mode) in ((:shfl_sync, :idx), (:shfl_up_sync, :up), (:shfl_down_sync, :down),
                     (:shfl_xor_sync, :bfly))
    # Lanes count from 1, so lane 0 fails the conversion. It is `cconvert`, as in a `ccall`, because
    # a `cconvert` that always throws does not compile, while such a `convert` does.
    operand = mode === :idx ? :(source - 1) : :source
    limit = UInt32(mode === :up ? 0 : 31)
    @eval begin
        @intrinsic NVIDIA @inline shuffle(::$(Val{mode}), mask::UInt32, word::UInt32, operand::UInt32,
                                          control::UInt32)::UInt32 =
            ccall($("llvm.nvvm.shfl.sync.$mode.i32"), llvmcall, UInt32,
                  (UInt32, UInt32, UInt32, UInt32), mask, word, operand, control)

        @inline function $name(mask::Any, value::Word, source::Any, width::Any=Int32(WARP_SIZE))
            control = convert(UInt32, Int32(WARP_SIZE) - width) << 8 | $limit
            word = shuffle($(Val(mode)), cconvert(UInt32, mask), reinterpret(UInt32, value),
                           cconvert(UInt32, $operand), control)
            return reinterpret(typeof(value), word)
        end

        @inline $name(mask::Any, value::Any, source::Any, width::Any=Int32(WARP_SIZE)) =
            shfl_recurse(part -> $name(mask, part, source, width), value)
    end
end

"Apply `shuffle`, which moves 32-bit words, to `value`. Users add methods for their own types."
shfl_recurse(::Any, ::Any) = throw(ArgumentError("this type of value cannot be shuffled"))
shfl_recurse(shuffle::Any, value::Complex) = Complex(shuffle(value.re), shuffle(value.im))

for T in (Bool, UInt8, UInt16)
    @eval shfl_recurse(shuffle::Any, value::$T) = shuffle(value % UInt32) % $T
end

for (T, Half) in ((UInt64, UInt32), (UInt128, UInt64))
    bits = 8 * sizeof(Half)
    @eval shfl_recurse(shuffle::Any, value::$T) =
        (shuffle((value >>> $bits) % $Half) % $T) << $bits | shuffle(value % $Half) % $T
end

for T in (Int8, Int16, Int64, Int128, Float16, Float64)
    Bits = T <: Integer ? unsigned(T) : Base.uinttype(T)
    @eval shfl_recurse(shuffle::Any, value::$T) =
        reinterpret($T, shfl_recurse(shuffle, reinterpret($Bits, value)))
end

@eval @intrinsic NVIDIA @inline ballot(mask::UInt32, vote::Bool)::UInt32 = $(llvm_call("""
    %vote = icmp ne i8 %a2, 0
    %lanes = call i32 @llvm.nvvm.vote.ballot.sync(i32 %a1, i1 %vote)
    ret i32 %lanes""", UInt32, :mask => UInt32, :vote => Bool;
    globals="declare i32 @llvm.nvvm.vote.ballot.sync(i32, i1)"))

"The lanes in `mask` for which `predicate` holds."
@inline vote_ballot_sync(mask::Any, predicate::Any) =
    ballot(cconvert(UInt32, mask), cconvert(Bool, predicate))
"Whether `predicate` holds for any lane in `mask`."
@inline vote_any_sync(mask::Any, predicate::Any) = vote_ballot_sync(mask, predicate) != 0
"Whether `predicate` holds for all lanes in `mask`."
@inline vote_all_sync(mask::Any, predicate::Any) = !vote_any_sync(mask, !cconvert(Bool, predicate))
"Whether `predicate` is the same for all lanes in `mask`."
@inline vote_uni_sync(mask::Any, predicate::Any) =
    vote_all_sync(mask, predicate) | !vote_any_sync(mask, predicate)

# The lanes that run together with this one.
@eval @intrinsic NVIDIA @inline active_mask()::UInt32 = $(llvm_call("""
    %lanes = call i32 asm sideeffect "activemask.b32 \$0;", "=r"() convergent
    ret i32 %lanes""", UInt32))
