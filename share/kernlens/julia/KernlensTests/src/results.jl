# The results of tests. None ends the run, and none is kept.

"The outermost test set, whose type those within it inherit."
struct Recorder <: Test.AbstractTestSet
    description::String

    function Recorder(description::Any; options...)
        in_probe(() -> Probe.pause(session(), :test_set, @object(file = session().line.file)))
        return new(string(description))
    end
end

session() = Probe.Hooks.OBSERVER[]::Session
runs_tests() = Probe.Hooks.OBSERVER[] isa Session && session().suite isa Tests
in_probe(code::Function) = Base.invoke_in_world(session().world, code)

Test.finish(set::Recorder) = set
Test.record(::Recorder, result::Any) = result
Test.record(::Recorder, result::Test.Fail) = (in_probe(() -> report_failure(result.source)); result)

function Test.record(::Recorder, result::Test.Error)
    # Test records what a set's own code throws from within its `catch`.
    thrown = result.test_type === :nontest_error ? current_exceptions() : ()
    in_probe(() -> isempty(thrown) ? report_failure(result.source) :
                   report_exception(thrown[end]..., result.source))
    return result
end

"A set that names its own type has kept its results."
function Test.record(::Recorder, set::Test.DefaultTestSet)
    for result in Test.filter_errors(set)
        thrown = result isa Test.Error ? Cause(Probe.FailedTest(result), Any[], result.source) : nothing
        in_probe(() -> report_failure(result.source, thrown))
    end
    return set
end

# A `Test.Error` has the exception only as text.
function Test.do_test(result::Test.Threw, expression::Any)
    runs_tests() || return invoke(Test.do_test, Tuple{Test.ExecutionResult,Any}, result, expression)
    return in_probe(() -> report_exception(getfield(result, 2)[end]..., result.source))
end

function report_failure(line::LineNumberNode, thrown::Union{Cause,Nothing}=nothing)
    (; failed) = session().suite::Tests
    line in failed && return nothing
    push!(failed, line)
    stop = thrown === nothing ? nothing : Probe.describe_stop(session(), thrown)
    Probe.pause(session(), :failed_test, @object(location = Probe.describe_line(line), stop))
    return nothing
end

function report_exception(@nospecialize(exception::Any), trace::Vector, line::LineNumberNode)
    exception isa Probe.EndOfProgram && throw(exception)
    line in (session().suite::Tests).failed && return nothing
    if Probe.pass_over(Probe.Site(session(), line), exception, trace) === nothing
        return report_failure(line, Probe.root_cause(exception, trace, line))
    end
    push!((session().suite::Tests).failed, line)
    return nothing
end

function Probe.run_suite(run::Function, ::Tests)
    stop = Ref{Any}(nothing)
    Test.@testset Recorder "kernlens" begin
        stop[] = run()
    end
    return stop[]
end

function Probe.survives(tests::Tests, cause::Any)
    cause.exception isa Union{Probe.EndOfProgram,InterruptException} && return false
    tests.running > 0 && !isempty(tests.expecting) && throw(Probe.EndOfProgram(1))
    tests.session.passed_over = tests.session.lost_globals = true
    report_failure(cause.line, cause)
    return true
end

"Whether `ex` is a test whose code is meant to throw, or known to, or a command that is meant to fail."
function is_meant_to_fail(ex::Expr)
    name = Probe.macro_name(ex)
    return name in (Symbol("@test_throws"), Symbol("@test_broken")) ||
           name === Symbol("@test") && :(broken = true) in ex.args ||
           Probe.is_call_of(ex, (:!,)) && Meta.isexpr(ex.args[end], :call) && ex.args[end].args[1] === start_command
end

"What a package's own checks throw, and neither CUDA.jl's compiler nor a running kernel does."
const HOST_EXCEPTIONS = Probe.names_of("""ArgumentError AssertionError BoundsError DimensionMismatch DivideError
                                          DomainError InexactError KeyError OverflowError""")

function expects_host_exception(test::Expr)
    Probe.macro_name(test) === Symbol("@test_throws") && length(test.args) > 3 || return false
    expected = test.args[3]
    return (Meta.isexpr(expected, :call) ? expected.args[1] : expected) in HOST_EXCEPTIONS
end

function expecting_failure(tests::Tests, test::Expr)
    return Expr(:block, Expr(:call, push!, tests.expecting, !expects_host_exception(test)),
                Expr(:tryfinally, test, Expr(:call, pop!, tests.expecting)))
end
