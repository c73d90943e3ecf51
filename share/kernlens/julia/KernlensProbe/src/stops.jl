# Saying why a statement threw, and where.

"Stands in for standard input, which a checked script cannot have."
struct NoInput <: IO end

struct NeedsInput <: Exception end

Base.eof(::NoInput) = throw(NeedsInput())
Base.read(::NoInput, ::Type{UInt8}) = throw(NeedsInput())

"Thrown for the `exit` of a program that runs within the script's process."
struct EndOfProgram <: Exception
    code::Int
end

"Stands for the failure of a call that needs a real GPU."
struct Uncovered <: Exception
    call::String
end

struct Cause
    exception::Any
    backtrace::Vector
    "The place to name where the backtrace has none of the user's."
    line::LineNumberNode
end

is_named(@nospecialize(x::Any), package::Symbol, name::Symbol) =
    nameof(typeof(x)) === name && nameof(parentmodule(typeof(x))) === package

"Whether Base's `@atomic` refused its expression, as it does that of an array's element before Julia 1.12."
function is_from_base_atomic(@nospecialize(exception::Any), backtrace::Vector)
    exception isa ErrorException && VERSION < v"1.12" || return false
    return any(frame::Base.StackFrame -> frame.func === :make_atomic, stacktrace(first(backtrace, 12)))
end

"What lies inside the exceptions that tasks, workers and `include` wrap around another."
function root_cause(@nospecialize(exception::Any), backtrace::Vector, line::LineNumberNode)
    if exception isa LoadError && is_from_base_atomic(exception.error, backtrace)
        advice = "this `@atomic` is Base's, which takes only the field of a struct; for an element of an array " *
                 "write `CUDA.@atomic`, or import `@atomic` from KernelAbstractions"
        return Cause(Hooks.Refusal(advice), Any[], LineNumberNode(exception.line, exception.file))
    elseif exception isa LoadError
        return root_cause(exception.error, backtrace, LineNumberNode(exception.line, exception.file))
    elseif exception isa TaskFailedException
        failures = current_exceptions(exception.task)
        isempty(failures) || return root_cause(failures[end].exception,
                                               something(failures[end].backtrace, backtrace), line)
    elseif exception isa CompositeException && !isempty(exception.exceptions)
        return root_cause(exception.exceptions[1], backtrace, line)
    elseif is_named(exception, :Distributed, :RemoteException)
        return root_cause(getfield(exception, :captured), backtrace, line)
    elseif exception isa CapturedException
        user = findfirst(entry::Any -> is_script_frame(entry[1]), exception.processed_bt)
        user === nothing && return root_cause(exception.ex, backtrace, line)
        frame = exception.processed_bt[user][1]::Base.StackFrame
        return root_cause(exception.ex, Any[], LineNumberNode(frame.line, frame.file))
    elseif is_named(exception, :Test, :TestSetException)
        results = getfield(exception, :errors_and_fails)
        # A test that threw says more than one that failed, which missing results can explain.
        index = findfirst(result::Any -> is_named(result, :Test, :Error), results)
        result = results[something(index, 1)]
        return Cause(FailedTest(result), Any[], getfield(result, :source))
    elseif is_named(exception, :Test, :FallbackTestSetException)
        return Cause(FailedTest(nothing), backtrace, line)
    end
    return Cause(exception, backtrace, line)
end

"A `Fail` or an `Error` of the Test package, or `nothing` for a test outside any set."
struct FailedTest
    result::Any
end

has_thrown(failed::FailedTest) = is_named(failed.result, :Test, :Error)

function Base.showerror(io::IO, failed::FailedTest)
    has_thrown(failed) && return print(io, "a test threw ", getfield(failed.result, :backtrace))
    failed.result === nothing && return print(io, "a test of the script's failed")
    return print(io, "a test of the script's failed: ", getfield(failed.result, :orig_expr))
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
    package = get(session.survey.qualifiers, error.var, :CUDA)
    vendors = filter!(mod::Module -> nameof(mod) === package, Base.loaded_modules_array())
    return script_modules!(push!(vendors, device_module(session.runtime)), session.main)
end

"The part of CUDA.jl whose lack threw `exception`, if that is what happened."
function unsupported_feature(session::Session, @nospecialize(exception::Any))
    exception isa Hooks.Unsupported && return exception.feature
    given = exception isa MethodError ? Any[exception.args...] :
            exception isa TypeError ? Any[exception.got] : Any[]
    for value in given
        value isa Hooks.Lacking && return "`$(Hooks.lacking_name(value))`"
    end
    exception isa UndefVarError || return lacking_member(exception)
    searched = searched_modules(session, exception)
    is_lacking = any(mod::Module -> lacks(session, mod, exception.var), searched)
    return is_lacking ? "`$(exception.var)`" : nothing
end

function describe_stop(session::Session, cause::Cause)
    exception = cause.exception
    exception isa Meta.ParseError && return describe_syntax_error(exception, String(cause.line.file))
    location = something(user_location(cause.backtrace), describe_line(cause.line))
    if exception isa Hooks.Refusal
        return @object(kind = :refusal, message = exception.message, location)
    end
    exception isa Uncovered && return @object(kind = :uncovered, message = exception.call, location)
    feature = unsupported_feature(session, exception)
    feature === nothing || return @object(kind = :unsupported, message = feature, location)
    wants_arguments = exception isa BoundsError && isdefined(exception, :a) && exception.a === ARGS
    kind = wants_arguments ? :arguments : exception isa FailedTest ? :test : :exception
    rivals = String[]
    for mod in (exception isa UndefVarError ? searched_modules(session, exception) : Module[])
        isempty(rivals) && append!(rivals, rival_exporters(mod, exception.var))
    end
    return @object(kind, message = first_line(describe_exception(exception)), location,
                   type = nameof(typeof(exception)), rivals, name = isempty(rivals) ? "" : exception.var,
                   address_use = describe_address_use(exception, cause.backtrace))
end
