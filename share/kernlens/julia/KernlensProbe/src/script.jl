# Running the user's script as `julia script.jl` would, and saying how it ended.

"Stands in for standard input, which a checked script cannot have."
struct NoInput <: IO
    session::Session
end

function stop_reading(input::NoInput)
    return Base.invoke_in_world(input.session.world, abandon, input.session, :stdin)
end

Base.eof(input::NoInput) = stop_reading(input)
Base.read(input::NoInput, ::Type{UInt8}) = stop_reading(input)

"Report that the script ends here, for a reason other than an exception."
function abandon(session::Session, kind::Symbol)
    top = @object(file = session.line.file, line = session.line.line)
    location = something(user_location(backtrace()), top)
    pause(session, :end, @object(stop = @object(kind, location)))
    quit()
end

function describe_syntax_error(error::Meta.ParseError, file::String)
    detail = error.detail
    detail isa Base.JuliaSyntax.ParseError || return @object(kind = :syntax, message = error.msg)
    first_error = findfirst(detail.diagnostics) do candidate::Base.JuliaSyntax.Diagnostic
        candidate.level === :error
    end
    diagnostic = detail.diagnostics[something(first_error, 1)]
    line, column = Base.JuliaSyntax.source_location(detail.source, diagnostic.first_byte)
    location = @object(file, line, column)
    return @object(kind = :syntax, message = diagnostic.message, location)
end

"The module in which an `UndefVarError` looked. Julia 1.10 does not record it."
function searched_modules(session::Session, error::UndefVarError)
    if hasfield(UndefVarError, :scope) && isdefined(error, :scope) && error.scope isa Module
        return Module[error.scope]
    end
    return script_modules!(Module[device_module(session.runtime)], session.main)
end

"Why the top-level statement at `top` threw, and where."
function describe_stop(session::Session, @nospecialize(exception::Any), backtrace::Vector,
                       top::LineNumberNode)
    while exception isa LoadError
        top, exception = LineNumberNode(exception.line, exception.file), exception.error
    end
    exception isa Meta.ParseError && return describe_syntax_error(exception, String(top.file))
    location = something(user_location(backtrace), @object(file = top.file, line = top.line))
    if exception isa Hooks.Refusal
        return @object(kind = :refusal, message = exception.message, location)
    elseif exception isa Hooks.Unsupported
        return @object(kind = :unsupported, message = exception.feature, location)
    end
    if exception isa UndefVarError
        searched = searched_modules(session, exception)
        if any(mod::Module -> lacks(session.runtime, mod, exception.var), searched)
            return @object(kind = :unsupported, message = "`$(exception.var)`", location)
        end
    end
    return @object(kind = :exception, message = first_line(describe_exception(exception)), location)
end

function is_assertion(@nospecialize(statement::Any))
    Meta.isexpr(statement, :macrocall) || return false
    return statement.args[1] in (Symbol("@assert"), Symbol("@test"))
end

"Run a top-level statement, and return why the script stops there, or `nothing` if it goes on."
function run_statement(session::Session, @nospecialize(statement::Any))
    try
        Core.eval(session.main, Expr(:toplevel, session.line, statement))
    catch exception
        passes_over(session.runtime, statement, catch_backtrace()) && return nothing
        stop = describe_stop(session, exception, catch_backtrace(), session.line)
        # An assertion about results that were never computed fails, and nothing depends on it.
        # Past a refusal, which is reported already, there may be more kernels to check.
        refused = exception isa Hooks.Refusal
        survives = refused || (session.stale && is_assertion(statement))
        survives || return stop
        session.stale = true
        pause(session, :survived, @object(stop))
    end
    return nothing
end

"Whether the script has marked a function with `@main`, which Julia calls from version 1.11."
function has_entry_point()
    VERSION >= v"1.11" || return false
    return Base.invokelatest(Base.should_use_main_entrypoint)::Bool
end

"Run the script's statements, and return why it stopped, or `nothing` if it reached its end."
function run_statements(session::Session, path::String, text::String)
    session.line = LineNumberNode(1, path)
    for statement in Meta.parseall(text; filename=path).args
        if statement isa LineNumberNode
            session.line = statement
        else
            stop = run_statement(session, statement)
            stop === nothing || return stop
        end
    end
    return has_entry_point() ? run_statement(session, :(main(Base.ARGS))) : nothing
end

"Make `include` read from the buffers. This costs recompilation, so it is done only if needed."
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

function run_script(session::Session, path::String)
    push!(session.files, path)
    length(session.buffers) > 1 && include_from_buffers(session.buffers)
    task_local_storage(:SOURCE_PATH, path)
    Hooks.OBSERVER[] = session
    stop = run_statements(session, path, session.buffers[path])
    reply = pause(session, :end, @object(stop))
    while !isempty(reply)
        reply = pause(session, :declared, @object(problem = check_declared(session, reply)))
    end
    return nothing
end

function answer(::Val{:syntax}, ::Session, words::Vector{String})
    return Message(nothing, Vector{UInt8}(syntax_tree(words[1])))
end

answer(::Val{:files}, session::Session, ::Vector{String}) = session.files

function answer(::Val{:buffer}, session::Session, words::Vector{String})
    session.buffers[words[1]] = words[2]
    return nothing
end

"""
    start_runtime(::Val{name})::Runtime

Load what a runtime needs before any script is known, so that a probe can be started ahead of time.
"""
function start_runtime(::Val{:builtin})
    Base.invokelatest(Base.require, WARMUP_PACKAGE)
    return Builtin()
end

"Serve kernlens on descriptor 3. The first arguments name the runtime and our packages' folder."
function main()
    name, OWN_PACKAGES[] = ARGS
    empty!(ARGS)
    descriptor, set_flags, close_on_exec = Cint(3), Cint(2), Cint(1)
    @ccall fcntl(descriptor::Cint, set_flags::Cint; close_on_exec::Cint)::Cint
    # Loading the runtime invalidates much of the probe, but only for later worlds than this one.
    world = Base.get_world_counter()
    session = Session(; link=Socket(descriptor), runtime=start_runtime(Val(Symbol(name))), world)
    path = only(pause(session, :ready, @object()))
    setglobal!(Base, :PROGRAM_FILE, path)
    setglobal!(Base, :stdin, NoInput(session))
    note_file = (::Module, file::String) -> is_user_file(file) && push!(session.files, file)
    push!(Base.include_callbacks, note_file)
    atexit(() -> Base.invoke_in_world(session.world, abandon, session, :exit))
    run_script(session, path)
    quit()
end
