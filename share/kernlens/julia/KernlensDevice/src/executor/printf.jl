# The GPU's `vprintf`. It reads its arguments from a packed buffer as the format dictates, so a
# format that does not match them prints the same nonsense here as there.

"A launch prints no more than a GPU's output buffer holds."
const OUTPUT_BYTES = 1 << 20
const CONVERSION = r"%([-+ #0]*[0-9]*(?:\.[0-9]*)?)(hh|h|ll|l|z)?([diouxXcpseEfFgGaA%])"

"The bytes of `values`, laid out as the fields of a C struct."
function pack(values::Vector{Any})
    buffer = UInt8[]
    for value in values
        size = Core.sizeof(value)
        append!(buffer, zeros(UInt8, mod(-length(buffer), clamp(size, 1, 8))))
        bytes = ccall(:jl_value_ptr, Ptr{UInt8}, (Any,), value)
        GC.@preserve value append!(buffer, unsafe_wrap(Array, bytes, size))
    end
    return buffer
end

"Read an aligned word of `size` bytes from `arguments`; past their end, zeros."
function next_word(arguments::IOBuffer, size::Int)
    skip(arguments, mod(-position(arguments), size))
    word = UInt64(0)
    for index in 0:size-1
        eof(arguments) || (word |= UInt64(read(arguments, UInt8)) << 8index)
    end
    return word
end

function format_word(specification::String, word::UInt64, floating::Bool)
    text = zeros(UInt8, 512)
    count = if floating
        @ccall snprintf(text::Ptr{UInt8}, length(text)::Csize_t, specification::Cstring;
                        reinterpret(Float64, word)::Cdouble)::Cint
    else
        @ccall snprintf(text::Ptr{UInt8}, length(text)::Csize_t, specification::Cstring;
                        word::UInt64)::Cint
    end
    return String(resize!(text, clamp(count, 0, length(text) - 1)))
end

function format_conversion(conversion::RegexMatch, arguments::IOBuffer)
    letter = conversion.match[end]
    letter == '%' && return "%"
    floating = letter in "eEfFgGaA"
    wide = floating || letter in "ps" || conversion[2] in ("l", "ll", "z")
    word = next_word(arguments, wide ? 8 : 4)
    letter == 's' && return device_string(word % UInt)
    return format_word(String(conversion.match), word, floating)
end

"The C string at `address`, if that is in device memory."
function device_string(address::UInt)
    room = bytes_after(address)
    room > 0 || return "(null)"
    start = Ptr{UInt8}(address)
    return unsafe_string(start, ccall(:strnlen, Csize_t, (Ptr{UInt8}, Csize_t), start, room))
end

"Print `values` as the running thread. Returns their number, as `vprintf` does."
@noinline function print_formatted(format::Symbol, values::Vector{Any})
    this_thread()
    spend(PRINT_STEPS)
    output = EXECUTOR.output
    if position(output) < OUTPUT_BYTES
        text = String(format)
        arguments = IOBuffer(pack(values))
        done = 0
        for conversion in eachmatch(CONVERSION, text)
            write(output, codeunits(text)[done+1:conversion.offset-1])
            write(output, format_conversion(conversion, arguments))
            done = conversion.offset + ncodeunits(conversion.match) - 1
        end
        write(output, codeunits(text)[done+1:end])
    end
    return length(values) % Int32
end
