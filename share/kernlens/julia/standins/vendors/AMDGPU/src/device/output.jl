# Printing from a kernel. The host formats the values there, so their widths need not match the format.

"The code that prints `parts`, which AMDGPU.jl wants to be literal text."
function literal_print(parts::Any...)
    all(part::Any -> part isa Union{String,Char}, parts) ||
        error("`@rocprint` and `@rocprintln` print only literal text; print values with `@rocprintf`")
    return :($(Common.print_call(Any[join(parts)])); nothing)
end

macro rocprint(parts::Any...)
    return literal_print(parts...)
end

macro rocprintln(parts::Any...)
    return literal_print(parts..., "\n")
end

@inline print_formatted(format::Val, value::Real) = Common.printf(format, Float64(value))

"Which work items print."
const PRINTERS = (lane=true, wave=:($(Common.own_lane)() == 0), group=:($(Common.local_rank)() == 0),
                  grid=:($(Common.global_rank)() == 0))

"`@rocprintf [mode] format values...`"
macro rocprintf(parts::Any...)
    mode, (format, values...) = parts[1] isa QuoteNode ? (parts[1].value, parts[2:end]) : (:lane, parts)
    conversions = collect(eachmatch(r"%%|%[-+ #0]*\d*(?:\.\d+)?[hlL]*([a-zA-Z])", format::String))
    block, start, pending = Expr(:block), 1, Any[values...]
    for conversion in conversions
        push!(block.args, Common.print_call(Any[format[start:prevind(format, conversion.offset)]]))
        value = conversion[1] === nothing ? "%" : popfirst!(pending)
        is_decimal = conversion[1] in ("f", "e", "g")
        push!(block.args, is_decimal ? Expr(:call, print_formatted, Val(Symbol(conversion.match)), value) :
                          Common.print_call(Any[value]))
        start = conversion.offset + ncodeunits(conversion.match)
    end
    push!(block.args, Common.print_call(Any[format[start:end]]))
    return esc(:($(PRINTERS[mode]) && $block; nothing))
end
