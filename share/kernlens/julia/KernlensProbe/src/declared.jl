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

"The vendor of an array's type; NVIDIA for any other type."
vendor_of(T::DataType) = get(GPU_ARRAYS, T.name.name, get(DEVICE_ARRAYS, T.name.name, VENDORS[1]))

"""
The type that a kernel receives for a declared one. Users may write the host's `CuVector{Float32}`,
and leave out a device array's address space. A `portable` kernel's arrays may be given as `Array`s.
"""
function device_type(session::Session, @nospecialize(T::Any), portable::Bool)
    T isa Type || error("$(value_text(T)) is not a type")
    body = Base.unwrap_unionall(T)
    name = body isa DataType ? body.name.name : :Union
    if haskey(GPU_ARRAYS, name) || portable && name === :Array || haskey(DEVICE_ARRAYS, name) && !isconcretetype(T)
        element, dimensions = body.parameters
        global_space = 1
        owner = name === :Array ? device_module(session.runtime) : body.name.module
        array = global_value(GlobalRef(owner, Symbol(vendor_of(body).prefix, :DeviceArray)))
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

"The function of one work item, if `@kernel` defined `f`, which then only makes its launcher."
function item_function(@nospecialize(f::Any))
    f isa Function || return nothing
    twin = GlobalRef(parentmodule(typeof(f)), Symbol("gpu_", value_text(f)))
    is_defined(twin) || return nothing
    methods = methods_of(Core.Typeof(global_value(twin)), Base.get_world_counter())
    is_item = any(method::Method -> :__ctx__ in Base.method_argnames(method), methods)
    return is_item ? global_value(twin) : nothing
end

"The type of a declared portable kernel's context. `range` is the declaration's `ndrange`, if any."
function declared_context(session::Session, types::Vector{Any}, @nospecialize(range::Any))
    session.runtime isa Builtin ||
        error("the project runtime checks a KernelAbstractions kernel only where a script launches it")
    arrays = Int[ndims(T) for T in types if T <: AbstractArray]
    rank = range === nothing ? get(arrays, 1, 1) : Base.invokelatest(length, range)
    return Base.invokelatest(own_global(:KernlensPortable, :declared_context), rank)
end

"""
Judge a call written as `f(T, U)`, `f(::T, ::U)` or `f(x::T, y::U)`. A portable kernel's range has as
many dimensions as its first array, unless the call gives an `ndrange`.
"""
function judge_declared(session::Session, declaration::String, file::String, line::Int)
    call = Meta.parse(declaration; raise=false)
    Meta.isexpr(call, :call) || error("expected a call such as f(CuDeviceVector{Float32}, Int)")
    name = call.args[1]
    scope = name isa Symbol ? declaration_scope(session, name, file, line) : session.main
    f = evaluate_declared(session, scope, name)
    item, types, range = item_function(f), Any[], nothing
    for argument in call.args[2:end]
        Meta.isexpr(argument, :parameters, 1) && (argument = argument.args[1])
        if item !== nothing && Meta.isexpr(argument, :kw) && argument.args[1] === :ndrange
            range = evaluate_declared(session, scope, argument.args[2])
        else
            T = Meta.isexpr(argument, :(::)) ? argument.args[end] : argument
            push!(types, device_type(session, evaluate_declared(session, scope, T), item !== nothing))
        end
    end
    arrays = DataType[T for T in types if T isa DataType && haskey(DEVICE_ARRAYS, T.name.name)]
    written_for = isempty(arrays) ? :cuda : vendor_of(arrays[1]).backend
    item === nothing || pushfirst!(types, declared_context(session, types, range))
    for backend in (item === nothing || isempty(Hooks.BACKENDS) ? [written_for] : Hooks.BACKENDS)
        judge(session, Request(; signature=Tuple{Core.Typeof(something(item, f)),types...}, name=value_text(f),
                               origin=item === nothing ? :declared : :kernelabstractions, backend, written_for,
                               method_table=device_method_table(session.runtime, backend)))
    end
    return nothing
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
