# Calls that make a kernel invalid if the optimiser leaves them in. `refusalOf` in lib/IR/Check/Sites.cpp reads them.

"The expression that refuses the kernel for the reason `kind`, which is about `subject`."
function refusal(kind::String, subject::String)
    definition, text = llvm_string("subject", subject)
    return llvm_call("call void @refuse_$kind($text)\nret void", Nothing;
                     globals="$(definition)declare void @refuse_$kind(i8*)")
end

@generated emit_refusal(::Val{kind}, ::Val{subject}) where {kind,subject} =
    :(@inline; $(refusal(String(kind), string(subject))))

@device_function @inline refuse(kind::Val, subject::Val)::Nothing = emit_refusal(kind, subject)

"Refuse the kernel with `message`, as GPUCompiler's `@static_assert` does, unless `condition` holds."
@inline assert_statically(condition::Bool, message::Val) = condition ? nothing : refuse(Val(:assertion), message)
