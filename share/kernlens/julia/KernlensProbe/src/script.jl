# Running the user's script as `julia script.jl` would, or a notebook as Jupyter would.

"Whether the statements of the block `ex` have to be run one by one, each after the one before it."
function is_sequence(@nospecialize(ex::Any))
    Meta.isexpr(ex, :toplevel) && return true
    Meta.isexpr(ex, :block) && !any(part::Any -> Meta.isexpr(part, :local), ex.args) || return false
    return has_import(ex) ||
           !returns(ex) && (:include in summarise(ex).called || any(defines, ex.args))
end

"The part of a module's definition that is run by `run_statement`, from within the module."
function run_in_module(session::Session, mod::Module, body::Expr, line::LineNumberNode)
    return Base.invoke_in_world(session.world, run_statements, session, mod, body.args, line)
end

function run_import(session::Session, mod::Module, statement::Expr, line::LineNumberNode)
    return Base.invoke_in_world(session.world, import_packages, session, mod, statement, line)
end

"A top-level statement in the form in which it is run."
function prepared(r::Rewriter, statement::Expr)
    if statement.head === :module
        inner = Expr(:macrocall, GlobalRef(Base, Symbol("@__MODULE__")), r.line)
        body = Expr(:call, run_in_module, r.session, inner, QuoteNode(statement.args[end]),
                    QuoteNode(r.line))
        return with_last(statement, Expr(:block, r.line, body))
    end
    # `recover_statement` knows what is left of a definition that cannot be made.
    macro_name(statement) === Symbol("@eval") && defines(statement) && return statement
    code = rewrite_statement(r, statement)
    # In a notebook, as at Julia's prompt, a loop assigns to the globals that exist.
    is_soft = r.session.interactive && !defines(statement) && statement.head !== :export
    return is_soft ? Expr(:block, Expr(:softscope, true), code) : code
end

"Go on after a top-level statement has thrown where no guard could be, or throw that again."
function recover_statement(r::Rewriter, statement::Expr, @nospecialize(exception::Any))
    session, trace = r.session, catch_backtrace()
    if defines(statement) && mentions_absent_name(r, statement)
        session.passed_over = true
        lost = lose_definition(r, statement, Absent("", session.missing))
        return Core.eval(r.mod, Expr(:toplevel, lost))
    end
    feature = exception isa ErrorException ? surplus_parameters(r.mod, statement) : nothing
    meant = feature === nothing ? exception : Hooks.Unsupported(feature)
    if pass_over(Site(session, r.line, true), meant, trace) === nothing
        cause = root_cause(exception, trace, r.line)
        survives(session.suite, cause)::Bool && return nothing
        session.failure = something(session.failure, cause)
        rethrow()
    end
    return nothing
end

function mentions_absent_name(r::Rewriter, definition::Expr)
    definition.head === :macrocall && return mentions_absent_name(r, definition.args[end])
    # A method's body is not looked at until it runs.
    names = summarise(is_method(definition) ? definition.args[1] : definition).names
    return any(names) do name::Symbol
        absent_name(r.session, r.mod, name) !== nothing &&
            (is_defined(GlobalRef(r.mod, name)) || !(name in r.session.survey.bound))
    end
end

function run_statement(session::Session, mod::Module, @nospecialize(statement::Any),
                       line::LineNumberNode)
    statement isa Expr || (statement = Expr(:block, statement))
    if macro_name(statement) === Symbol("@everywhere") && length(statement.args) == 3
        return run_statement(session, session.main, statement.args[end], line)
    end
    is_sequence(statement) && return run_statements(session, mod, statement.args, line)
    if statement.head in (:if, :elseif) && has_import(statement)
        # The macros of a branch may come from what it imports.
        taken = run_statement(session, mod, Expr(:if, statement.args[1], 2, 3), line)
        return taken isa Int ? run_statement(session, mod, get(statement.args, taken, nothing), line) :
               nothing
    end
    session.line, r = line, Rewriter(session, mod, line)
    try
        statement.head in (:error, :incomplete) && return Core.eval(mod, statement)
        statement.head in (:using, :import) && return import_packages(session, mod, statement, line)
        statement.head === :module || (statement = replace_macros(r, statement))
        statement isa Expr || return statement
        r.line = line
        return Core.eval(mod, Expr(:toplevel, line, prepared(r, statement)))
    catch exception
        r.line = line
        return recover_statement(r, statement, exception)
    end
end

"Run `statements`, which start at `line`, and return the value of the last."
function run_statements(session::Session, mod::Module, statements::Vector{Any}, line::LineNumberNode)
    value = nothing
    for statement in statements
        if statement isa LineNumberNode
            line = statement
        else
            value = run_statement(session, mod, statement, line)
        end
    end
    return value
end

function parse_file(session::Session, path::String)
    code = Meta.parseall(source_text(session.buffers, path); filename=path)::Expr
    survey_file!(session.survey, path, code, session.buffers)
    :GC in summarise(code).names && resume_collection()
    return code
end

"What `include` means in one module of the script."
struct Includer
    session::Session
    mod::Module
end

function include_file(includer::Includer, @nospecialize(path::Any))
    path isa AbstractString || throw(MethodError(include_file, (path,)))
    return Base.invoke_in_world(includer.session.world, run_included, includer, String(path))
end

function run_included(includer::Includer, relative::String)
    (; session, mod) = includer
    previous = Base.source_path(nothing)
    path = previous === nothing ? abspath(relative) : normpath(joinpath(dirname(previous), relative))
    code = parse_file(session, path)
    for callback in Base.include_callbacks
        Base.invokelatest(callback, mod, path)
    end
    storage, line = task_local_storage(), session.line
    storage[:SOURCE_PATH] = path
    try
        return run_statements(session, mod, code.args, LineNumberNode(1, path))
    finally
        storage[:SOURCE_PATH], session.line = previous, line
    end
end

"Make Base's `include` read the buffers too. It costs recompilation, so is done only if needed."
function include_from_buffers(buffers::Dict{String,String})
    @eval function Base._include(mapexpr::Function, mod::Module, relative::String)
        previous = Base.source_path(nothing)
        path = previous === nothing ? abspath(relative) : normpath(dirname(previous), relative)
        if !haskey($buffers, path)
            return @invoke Base._include(mapexpr::Function, mod::Module, relative::AbstractString)
        end
        foreach(callback::Any -> Base.invokelatest(callback, mod, path), Base.include_callbacks)
        return task_local_storage(:SOURCE_PATH, path) do
            include_string(mapexpr, mod, $buffers[path], path)
        end
    end
    return nothing
end

"Whether the script has marked a function with `@main`, which Julia calls from version 1.11."
function has_entry_point()
    isdefined(Base, :should_use_main_entrypoint) || return false
    return Base.invokelatest(Base.should_use_main_entrypoint)::Bool
end

"Run top-level statements, and return why they stopped, or `nothing` if they reached their end."
function run_part(session::Session, statements::Vector{Any}, path::String)
    session.failure = nothing
    try
        run_statements(session, session.main, statements, LineNumberNode(1, path))
        return nothing
    catch exception
        cause = root_cause(exception, catch_backtrace(), session.line)
        # The first failure has the line within an included file, unless the script caught that one.
        is_same = session.failure !== nothing && session.failure.exception === cause.exception
        return describe_stop(session, is_same ? session.failure : cause)
    end
end

"Give the tasks that nothing waits for their turns."
function run_waiting_tasks()
    for _ in 1:100
        Base.invokelatest(yield)
    end
    return nothing
end

"Run the script's `atexit` hooks, which were registered after ours and so stand before it."
function run_exit_hooks(session::Session)
    while length(Base.atexit_hooks) > session.exit_hooks
        hook = popfirst!(Base.atexit_hooks)
        takes_code = Base.invokelatest(hasmethod, hook, (Cint,))
        call = takes_code ? Expr(:call, hook, Cint(0)) : Expr(:call, hook)
        stop = run_part(session, Any[session.line, call], String(session.line.file))
        stop === nothing || return stop
    end
    return nothing
end

"Report the script's end, and check the kernels that kernlens declares."
function conclude(session::Session, stop::Union{Object,Nothing})
    session.concluded = true
    reply = pause(session, :end, @object(stop))
    while !isempty(reply)
        reply = pause(session, :declared, @object(problem = check_declared(session, reply)))
    end
    return nothing
end

"Runs when Julia exits, after the script's own hooks."
function on_exit(session::Session, code::Cint)
    session.concluded && return nothing
    location = something(user_location(backtrace()), describe_line(session.line))
    return conclude(session, @object(kind = :exit, code, location,
                                     statement = describe_line(session.line)))
end

struct ExitHook <: Function
    session::Session
end

(hook::ExitHook)(code::Cint) = Base.invoke_in_world(hook.session.world, on_exit, hook.session, code)

"Run the file `path`, or else the notebook's `cells`, each of which is among the buffers."
function run_script(session::Session, path::String, cells::Vector{String}=String[])
    parts = isempty(cells) ? [path] : cells
    append!(session.files, parts)
    any(!in(parts), keys(session.buffers)) && include_from_buffers(session.buffers)
    task_local_storage(:SOURCE_PATH, path)
    Hooks.OBSERVER[] = something(session.observer, session)
    begin_script(session.runtime, session)
    codes = Expr[parse_file(session, part) for part in parts]
    stop = nothing
    for (part, code) in zip(parts, codes)
        stop = run_suite(() -> run_part(session, code.args, part), session.suite)
        stop === nothing && continue
        isempty(cells) && break
        reply = pause(session, :failed_cell, @object(cell = part, stop))
        session.lost_globals |= "lost" in reply
        follow(session, reply)
        stop = nothing
    end
    if stop === nothing && has_entry_point()
        stop = run_part(session, Any[session.line, :(main(Base.ARGS))], path)
    end
    run_waiting_tasks()
    return conclude(session, stop === nothing ? run_exit_hooks(session) : stop)
end

function answer(::Val{:syntax}, ::Session, words::Vector{String})
    return Message(nothing, Vector{UInt8}(syntax_tree(words[1])))
end

answer(::Val{:expects_failure}, session::Session, words::Vector{String}) =
    expects_failure(session.suite, words[1] == "gpu")

answer(::Val{:files}, session::Session, ::Vector{String}) = session.files

function answer(::Val{:buffer}, session::Session, words::Vector{String})
    session.buffers[words[1]] = words[2]
    return nothing
end

"""
    start_runtime(::Val{name})::Runtime

Make a runtime whose packages are loaded. No script is known yet, so that a probe can be started ahead of time.
"""
function start_runtime(::Val{:builtin})
    # That reads the manifest, and would look in the stand-ins for the real packages' extensions.
    isdefined(Base, :disable_parallel_precompile) && setglobal!(Base, :disable_parallel_precompile, true)
    return Builtin()
end

"""
Set how the script runs. The words are `cpu` to judge kernels on `CPU()`, `notebook` or `script`, the
working directory, kernlens's process, the back ends, the compute capability if one was chosen, and the script's `ARGS`.
"""
function answer(::Val{:configure}, session::Session, words::Vector{String})
    Hooks.JUDGES_CPU_KERNELS[] = words[1] == "cpu"
    session.interactive = words[2] == "notebook"
    session.interactive && Core.eval(session.main, :(using InteractiveUtils))
    cd(words[3])
    admit_simulator(parse(Int, words[4]))
    isempty(words[5]) || choose_backends(Symbol[Symbol(name) for name in split(words[5])])
    Hooks.CAPABILITY[] = isempty(words[6]) ? nothing : VersionNumber(divrem(parse(Int, words[6]), 10)...)
    append!(ARGS, words[7:end])
    return nothing
end

"Serve kernlens on descriptor 3 with the runtime `name`. `layers` is the folder of our packages."
function main(name::String, layers::String, @nospecialize(load_runtime::Function))
    OWN_PACKAGES[] = joinpath("/", basename(dirname(layers)), basename(layers), "")
    descriptor, set_flags, close_on_exec = Cint(3), Cint(2), Cint(1)
    @ccall fcntl(descriptor::Cint, set_flags::Cint; close_on_exec::Cint)::Cint
    # Loading the runtime invalidates much of the probe, but only for later worlds than this one.
    world = Base.get_world_counter()
    runtime = start_runtime(Val(Symbol(name)))
    load_runtime()
    put_off_collection()
    GC.enable(true)
    KernlensCompiler.IS_DRAFT && KernlensCompiler.test_self()
    session = Session(; link=Socket(descriptor), runtime, world)
    path, cells... = pause(session, :ready, @object())
    IS_HELD[] || put_off_collection()
    setglobal!(Base, :PROGRAM_FILE, path)
    setglobal!(Base, :stdin, NoInput())
    note_file = (::Module, file::String) -> is_user_file(file) && push!(session.files, file)
    push!(Base.include_callbacks, note_file)
    note_package = (::Base.PkgId) -> Base.invoke_in_world(world, report_failed_extensions, session)
    push!(Base.package_callbacks, disarm_package, note_package)
    atexit(ExitHook(session))
    session.exit_hooks = length(Base.atexit_hooks)
    Base.invoke_in_world(world, run_script, session, path, cells)
    return exit()
end
