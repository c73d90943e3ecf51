# The table of GPU forms, and the macros that fill it.

Base.Experimental.@MethodTable(method_table)

"The expression that adds the method `definition` to `method_table` with Base's macro `how`."
function overlay(how::Symbol, source::LineNumberNode, mod::Module, definition::Expr)
    return esc(Expr(:macrocall, GlobalRef(Base.Experimental, how), source, method_table,
                    macroexpand(mod, definition)))
end

"Define the GPU form of a function. Inference never evaluates the CPU form in its place."
macro gpu(definition::Expr)
    return overlay(Symbol("@overlay"), __source__, __module__, definition)
end

"""
Replace a method on the GPU with one that computes the same. From Julia 1.11, inference may fold a
call with constant arguments by running the original, as it does under CUDA.jl.
"""
macro device_override(definition::Expr)
    how = VERSION >= v"1.11" ? Symbol("@consistent_overlay") : Symbol("@overlay")
    return overlay(how, __source__, __module__, definition)
end

"Define a function that exists only on the GPU. A launch that reaches it is not run on the CPU."
macro device_function(definition::Expr)
    definition = macroexpand(__module__, definition)
    stub = Expr(:function, deepcopy(definition.args[1]), Expr(:block, :($gpu_only())))
    return Expr(:block, esc(stub), overlay(Symbol("@overlay"), __source__, __module__, definition))
end
