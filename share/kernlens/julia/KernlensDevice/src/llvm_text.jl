# Writing `llvmcall`s as text. Pointers are typed, which Julia 1.10 needs and 1.12 still reads.

"How Julia passes a scalar or a uniform tuple of type `T` to an `llvmcall`."
function llvm_type(@nospecialize(T::Type))
    T === Nothing && return "void"
    T === Float16 && return "half"
    T === Float32 && return "float"
    T === Float64 && return "double"
    T <: LLVMPtr && return "i8 addrspace($(T.parameters[2]::Int))*"
    T <: Ptr && VERSION >= v"1.12" && return "i8*"
    if T <: Tuple
        Element = fieldtype(T, 1)
        return Element <: VecElement ? "<$(fieldcount(T)) x $(llvm_type(fieldtype(Element, 1))::String)>" :
               "[$(fieldcount(T)) x $(llvm_type(Element)::String)]"
    end
    return "i$(8 * sizeof(T))"
end

"""
The expression that runs the LLVM instructions `body` on `arguments`, which are pairs of an
expression and its type. The body knows them as `%a1`, `%a2`, ...; `globals` precedes it.
"""
function llvm_call(body::String, @nospecialize(result::Type), @nospecialize(arguments::Pair...);
                   globals::String="", returned::String=llvm_type(result))
    types = Any[]
    values = Any[]
    parameters = String[]
    for (value, T) in arguments
        push!(values, value)
        push!(types, T)
        push!(parameters, "$(llvm_type(T)::String) %a$(length(types))")
    end
    text = """
        $globals
        define $returned @entry($(join(parameters, ", "))) alwaysinline {
        $body
        }"""
    return Expr(:call, GlobalRef(Base, :llvmcall), (text, "entry"), result, Tuple{types...},
                values...)
end

"`text` as it stands between the quotes of LLVM's assembly."
function llvm_escaped(text::String)
    bytes = IOBuffer()
    for byte in codeunits(text)
        print(bytes, '\\', string(byte; base=16, pad=2))
    end
    return String(take!(bytes))
end

"The definition of a global that holds `text` as a C string, and an `i8*` operand for it."
function llvm_string(role::String, text::String)
    # Julia 1.10 merges the globals of different functions by their names.
    name = string(role, '.', hash(text))
    type = "[$(ncodeunits(text) + 1) x i8]"
    return "@$name = private unnamed_addr constant $type c\"$(llvm_escaped(text))\\00\"\n",
           "i8* getelementptr inbounds ($type, $type* @$name, i64 0, i64 0)"
end

"The instructions that return the `parts` of the struct `%result`, of type `inner`, in the aggregate `outer`."
function repacked(inner::String, outer::String, parts::Tuple)
    text, whole = "", "undef"
    for (index, type) in enumerate(parts)
        text *= "%part$index = extractvalue $inner %result, $(index - 1)\n" *
                "%whole$index = insertvalue $outer $whole, $type %part$index, $(index - 1)\n"
        whole = "%whole$index"
    end
    return text * "ret $outer $whole"
end
