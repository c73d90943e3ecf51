# Finding the argument or variable with which a test runner is told to use a GPU.

"A value that chooses the GPU, as in `--CUDA`, `gpu` or `--backend=cuda`."
const GPU_CHOICE = r"^-*+(?!no|skip|disable|without|exclude)(?:[a-z_-]+=)?(?:cuda|gpu|nvidia)$"i

"The name of a variable that turns a GPU's tests on, and of one that does something else."
const GPU_SWITCH = r"(?:^|_)(?:CUDA|GPU|NVIDIA)S?(?:$|_)"i
const OTHER_SWITCH =
    r"^JULIA_CUDA_|(?:^|_)(?:NO|SKIP|DISABLE|WITHOUT|EXCLUDE|UPDATE|REGEN(?:ERATE)?|AWARE|MPI|VISIBLE|HOME|PATH)(?:$|_)"i

"For each way to say no, the way to say yes."
const AFFIRMATIONS = Dict{Any,String}("false" => "true", false => "true", "" => "true",
                                      :nothing => "true", "0" => "1", "no" => "yes", "off" => "on")

const COMPARISONS = Probe.names_of("== != in ∈ ∉ occursin contains startswith isequal any all")

"Stands for `ARGS` among the names of variables, none of which is empty."
const ARGUMENTS = ""

"The name of the variable that `ex` reads from `ENV`, or `nothing`."
function variable_read(ex::Expr)
    operands = Probe.is_call_of(ex, (:get, :haskey)) ? ex.args[2:end] : ex.head === :ref ? ex.args : Any[]
    return length(operands) >= 2 && operands[1] === :ENV && operands[2] isa String ? operands[2] : nothing
end

"The settings that the value of `code` may come from. `flows` has those of the file's variables."
function settings_in(@nospecialize(code::Any), flows::Dict{Symbol,Set{String}})
    found = Set{String}()
    each_expression(Expr(:block, code)) do ex::Expr
        name = variable_read(ex)
        name === nothing || push!(found, name)
        foreach(part::Any -> part isa Symbol && union!(found, get(flows, part, ())), ex.args)
    end
    return found
end

function choices_in(code::Expr)
    found = String[]
    each_expression(code) do ex::Expr
        variable_read(ex) === nothing &&
            append!(found, (part for part in ex.args if part isa String && occursin(GPU_CHOICE, part)))
    end
    return found
end

"Add the values that would make `file` use a GPU, by the setting that is to have them."
function add_switches!(choices::Dict{String,Vector{String}}, switches::Dict{String,String}, file::Expr)
    flows = Dict(:ARGS => Set([ARGUMENTS]))
    each_expression(file) do ex::Expr
        name = variable_read(ex)
        if ex.head === :(=)
            for target in Probe.add_targets!(Set{Symbol}(), ex.args[1])
                union!(get!(Set{String}, flows, target), settings_in(ex.args[2], flows))
            end
        elseif name !== nothing && occursin(GPU_SWITCH, name) && !occursin(OTHER_SWITCH, name)
            default = ex.args[1] === :haskey ? "" : ex.args[end]
            haskey(AFFIRMATIONS, default) && (switches[name] = AFFIRMATIONS[default])
        elseif ex.head === :call && ex.args[1] in COMPARISONS
            # A test of one setting decides; where several meet, the word may be any one's.
            settings, words = settings_in(ex, flows), choices_in(ex)
            length(settings) == 1 && !isempty(words) && !occursin(OTHER_SWITCH, only(settings)) &&
                append!(get!(Vector{String}, choices, only(settings)), words)
        end
    end
    return nothing
end

"Set what the user has not set, and return that as it would be typed."
function turn_on_gpu_tests(files::Vector{Expr})
    choices, values = Dict{String,Vector{String}}(), Dict{String,String}()
    foreach(file::Expr -> add_switches!(choices, values, file), files)
    for (setting, words) in choices
        values[setting] = words[something(findfirst(contains(r"cuda"i), words), 1)]
    end
    argument = pop!(values, ARGUMENTS, nothing)
    # Whoever has chosen anything knows the runner better.
    isempty(ARGS) && !any(name::String -> haskey(ENV, name), keys(values)) || return String[]
    merge!(ENV, values)
    argument === nothing || push!(ARGS, argument)
    return String[sort!(["$name=$value" for (name, value) in values]); ARGS]
end
