# Kernels that nothing launches, named by `--kernel` or by a `# kernlens: check` comment.

"Evaluate in `scope`; names that it lacks are looked up in the runtime's module."
function evaluate_declared(session::Session, scope::Module, @nospecialize(expression::Any))
    device = device_module(session.runtime)
    function qualify(node::Any)
        node isa Expr && return Expr(node.head, map(qualify, node.args)...)
        node isa Symbol || return node
        if !is_defined(GlobalRef(scope, node)) && is_defined(GlobalRef(device, node))
            return GlobalRef(device, node)
        end
        return node
    end
    return Core.eval(scope, qualify(expression))
end

"""
The type that a kernel receives for a declared one. Users may write the host's `CuVector{Float32}`,
and leave out a device array's address space.
"""
function device_type(session::Session, @nospecialize(T::Any))
    T isa Type || error("$(value_text(T)) is not a type")
    body = Base.unwrap_unionall(T)
    is_host_array = body isa DataType && body.name.name === :CuArray
    is_device_array = body isa DataType && body.name.name === :CuDeviceArray
    if body isa DataType && (is_host_array || (is_device_array && !isconcretetype(T)))
        element, dimensions = body.parameters
        global_space = 1
        array = global_value(GlobalRef(device_module(session.runtime), :CuDeviceArray))
        if element isa Type && dimensions isa Int
            return array{element,dimensions,global_space}
        end
    end
    is_exact(T) || error("$(type_text(T)) is not a concrete type")
    return T
end

"The modules of the script, and of the user's own packages."
function user_modules(session::Session)
    modules = script_modules!(Module[], session.main)
    for root in Base.loaded_modules_array()
        is_user_file(something(pathof(root), "")) && script_modules!(modules, root)
    end
    return modules
end

"""
The module in which a declaration is read: that of the method of `name` nearest to its comment, or
else the first that has the name. `file` is empty for a declaration that is not a comment.
"""
function declaration_scope(session::Session, name::Symbol, file::String, line::Int)
    modules = filter!(mod::Module -> is_defined(GlobalRef(mod, name)), user_modules(session))
    scope = isempty(modules) ? session.main : modules[1]
    isempty(file) && return scope
    nearest = typemax(Int)
    for mod in modules
        F = Core.Typeof(global_value(GlobalRef(mod, name)))
        for method in methods_of(F, Base.get_world_counter())
            gap = abs(method.line - line)
            if gap < nearest && samefile(String(method.file), file)
                scope, nearest = method.module, gap
            end
        end
    end
    return scope
end

"Whether `@kernel` defined `f`, which then only makes a launcher for its `gpu_` twin."
function is_portable_kernel(@nospecialize(f::Function))
    twin = GlobalRef(parentmodule(typeof(f)), Symbol("gpu_", value_text(f)))
    is_defined(twin) || return false
    methods = methods_of(Core.Typeof(global_value(twin)), Base.get_world_counter())
    return any(method::Method -> :__ctx__ in Base.method_argnames(method), methods)
end

"Judge a call written as `f(T, U)`, `f(::T, ::U)` or `f(x::T, y::U)`."
function judge_declared(session::Session, declaration::String, file::String, line::Int)
    call = Meta.parse(declaration; raise=false)
    Meta.isexpr(call, :call) || error("expected a call such as f(CuDeviceVector{Float32}, Int)")
    name = call.args[1]
    scope = name isa Symbol ? declaration_scope(session, name, file, line) : session.main
    f = evaluate_declared(session, scope, name)
    if f isa Function && is_portable_kernel(f)
        error("a KernelAbstractions kernel depends on its `ndrange`; \
               check a script that launches it")
    end
    types = collect_any(call.args[2:end]) do argument::Any
        T = Meta.isexpr(argument, :(::)) ? argument.args[end] : argument
        device_type(session, evaluate_declared(session, scope, T))
    end
    request = Request(; signature=Tuple{Core.Typeof(f),types...}, name=value_text(f),
                      origin=:declared, method_table=device_method_table(session.runtime))
    return judge(session, request)
end

"""
Judge a declared kernel, and return what is wrong with the declaration, if anything. `words` are the
call, and the file and line of its comment.
"""
function check_declared(session::Session, words::Vector{String})
    try
        judge_declared(session, words[1], words[2], parse(Int, words[3]))
        return nothing
    catch exception
        return first_line(describe_exception(exception))
    end
end
