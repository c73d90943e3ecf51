# Runners that give each test a module or a process. Here all run in the probe, where kernels are judged.

"Run `statements` in a new module, as a program of their own, and return its exit code."
function run_program(tests::Tests, statements::Vector{Any})
    (; session) = tests
    mod = Core.eval(session.main, :(module $(Symbol(:Program, tests.programs += 1)) end))
    line = session.line
    tests.running += 1
    try
        in_probe(() -> Probe.run_statements(session, mod, statements, line))
        return 0
    catch exception
        exception isa Probe.EndOfProgram || rethrow()
        return exception.code
    finally
        tests.running -= 1
        session.line = line
    end
end

"`exit`, which ends only the program that calls it."
leave(tests::Tests, code::Integer=0) = tests.running > 0 ? throw(Probe.EndOfProgram(code)) : exit(code)

plain_command(command::Base.CmdRedirect) = plain_command(command.cmd)
plain_command(command::Any) = command

is_julia(word::String) = basename(word) == "julia" && !isdir(word) || word == first(Base.julia_cmd())

"Julia's options that take the next word for their value."
const VALUED_OPTIONS = ("-t", "--threads", "-p", "--procs", "-C", "--cpu-target", "-J", "--sysimage")

"The code that these words have Julia run, the file that holds it, and its `ARGS`."
function program_of(words::Vector{String})
    while !isempty(words)
        word = popfirst!(words)
        word in ("-e", "--eval") && return Meta.parseall(popfirst!(words)), "", filter!(!=("--"), words)
        startswith(word, '-') || return :(include($(abspath(word)))), abspath(word), words
        word in VALUED_OPTIONS && popfirst!(words)
    end
    return nothing, "", words
end

"Run what `command` would have another Julia run, and return its exit code."
function run_julia(tests::Tests, command::Cmd)
    variables = Pair{String,String}[Pair(split(entry, '='; limit=2)...) for entry in something(command.env, ())]
    arguments, program = copy(ARGS), PROGRAM_FILE
    try
        cd(isempty(command.dir) ? pwd() : command.dir) do
            code, file, words = program_of(command.exec[2:end])
            setglobal!(Base, :PROGRAM_FILE, file)
            copy!(ARGS, words)
            withenv(() -> run_program(tests, Any[code]), variables...)
        end
    finally
        setglobal!(Base, :PROGRAM_FILE, program)
        copy!(ARGS, arguments)
    end
end

"`start(command, ...)`, where `start` is `run` or `success`."
function start_command(tests::Tests, start::Any, arguments::Any...; options...)
    command = isempty(arguments) ? nothing : plain_command(arguments[1])
    command isa Cmd && start in (run, success) && is_julia(first(command.exec)) ||
        return start(arguments...; options...)
    ending = run_julia(tests, command) == 0 ? `true` : `false`
    return start(Cmd(ending; command.ignorestatus), arguments[2:end]...; options...)
end

const STARTERS = (:run, :success, :(Base.run), :(Base.success))

# Every other way of starting a program ends here. A package that is being loaded may start Julia.
function Base._spawn_primitive(file::String, command::Cmd, streams::Base.SpawnIOs)
    if runs_tests() && any(is_julia, command.exec) && isempty(Base.package_locks)
        in_probe(() -> Probe.pause(session(), :other_julia, @object()))
        file, command = "true", `true`
    end
    return invoke(Base._spawn_primitive, Tuple{Any,Cmd,Base.SpawnIOs}, file, command, streams)
end

in_test_set(name::Any, code::Any) = :(Test.@testset $name begin $code end)

run_test_set(tests::Tests, name::Any, preamble::Any, code::Any) =
    run_program(tests, Any[:(using Test), preamble, in_test_set(name, code)])

function adapted_call(tests::Tests, mod::Module, call::Expr)
    callee, operands = call.args[1], call.args[2:end]
    keywords = !isempty(operands) && Meta.isexpr(operands[1], :parameters) ? Any[popfirst!(operands)] : Any[]
    callee isa Symbol && callee in tests.session.survey.bound && return call
    callee === :exit && return Expr(:call, leave, tests, operands...)
    callee in STARTERS && return Expr(:call, start_command, keywords..., tests, callee, operands...)
    # The rewriter leaves this one alone in a function that launches nothing itself.
    callee === :include && length(operands) == 1 &&
        return Expr(:call, Probe.include_file, Probe.Includer(tests.session, mod), operands[1])
    return call
end

function Probe.adapted_code(tests::Tests, mod::Module, ex::Expr)
    is_meant_to_fail(ex) && return expecting_failure(tests, ex)
    if Probe.macro_name(ex) === Symbol("@safetestset") && length(ex.args) == 4
        return Expr(:call, run_test_set, tests, ex.args[3], nothing, QuoteNode(ex.args[4]))
    end
    # ReTestItems then runs its items in this process.
    Meta.isexpr(ex, :kw) && ex.args[1] === :nworkers && return Expr(:kw, :nworkers, 0)
    return ex.head === :call ? adapted_call(tests, mod, ex) : ex
end

"What `ParallelTestRunner.runtests` has its workers do."
function run_in_turn(tests::Tests, runner::Module, package::Module, arguments::Any;
                     testsuite::AbstractDict=runner.find_tests(pwd()), init_code::Any=nothing,
                     init_worker_code::Any=nothing, options...)
    runner.filter_tests!(testsuite, arguments isa Vector ? runner.parse_args(copy(arguments)) : arguments)
    in_probe(() -> Probe.run_statement(tests.session, tests.session.main, init_worker_code, tests.session.line))
    for name in sort!(collect(keys(testsuite)))
        run_test_set(tests, name, Expr(:toplevel, :(using Random; Random.seed!(1)), init_code), testsuite[name])
    end
    return nothing
end

"Make a package that has just been loaded work with all of the tests in one process."
function adapt_package(tests::Tests, id::PkgId)
    mod = Base.root_module(id)
    if id.name == "ParallelTestRunner" && isdefined(mod, :find_tests)
        Probe.disarm(mod, :runtests, :($run_in_turn($tests, $mod, arguments...; options...)))
    elseif id.name == "MPI"
        Probe.disarm(mod, :Finalize, nothing)
    end
    return nothing
end
