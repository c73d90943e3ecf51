"""
Where kernels and their IR come from. A runtime has methods for:

- `kernel_ir(runtime, request, interp, instance)::Message`: a kernel's `ir` and `lowered` facts,
  with its bitcode;
- `device_method_table(runtime, backend)`: the overlay table for kernels that are only declared;
- `device_module(runtime)`: the module whose exports such declarations may use;
- `executable_ir(runtime, emitted, judged)::Message`: what the simulator runs, given our own code;
- `lacks(runtime, mod, name)::Bool`: whether an undefined name is the runtime's omission.
"""
abstract type Runtime end

"The exception that `thrown` stands for, where that is one of kernlens's own."
real_exception(::Runtime, @nospecialize(thrown::Any), ::Vector) = thrown

lacks(::Runtime, ::Module, ::Symbol) = false

"Called before the script's first statement."
begin_script(::Runtime, session::Any) = nothing

"A kernel that was judged, and what the verdict rests on."
struct Judged
    request::Request
    kernel::Hooks.Kernel
    world::UInt
    frame::Union{Nothing,Frame}
end

Base.@kwdef mutable struct Session <: Hooks.Observer
    const link::Link
    runtime::Runtime
    suite::Suite = Standalone()
    "What takes the runtime's hooks, if the session itself does not."
    observer::Union{Nothing,Hooks.Observer} = nothing
    "Where the script runs."
    const main::Module = Main
    "The world of the probe's own code, which the script's definitions cannot invalidate."
    const world::UInt = Base.get_world_counter()
    "One pause at a time, whichever task of the script asks for it."
    const lock::ReentrantLock = ReentrantLock()
    "By overlay table and options."
    const caches::IdDict{Any,Cache} = IdDict{Any,Cache}()
    "Every kernel so far; its id is its index."
    const kernels::Vector{Judged} = Judged[]
    "The latest verdict for each signature and set of options."
    const latest::IdDict{Any,Judged} = IdDict{Any,Judged}()
    "What `vendor_calls` gave, by the kernel's id."
    const vendor_calls::Dict{Int,Vector{Symbol}} = Dict{Int,Vector{Symbol}}()
    "Frames that kernlens may ask for, with their interpreter; a frame's id is its index."
    const frames::Vector{Tuple{Frame,Interpreter}} = Tuple{Frame,Interpreter}[]
    const frame_ids::IdDict{Frame,Int} = IdDict{Frame,Int}()
    "What `closure_makers` gave for a module."
    const closure_makers::IdDict{Module,Any} = IdDict{Module,Any}()
    "The user's files that were loaded."
    const files::Vector{String} = String[]
    "Text that stands in for files, by absolute path."
    const buffers::Dict{String,String} = Dict{String,String}()
    "The replies to events that are reported once for each call stack."
    const replies::Dict{UInt,Vector{String}} = Dict{UInt,Vector{String}}()
    const survey::Survey = Survey()
    "The packages that are missing, and those of them whose exports each module sees."
    const missing::Vector{String} = String[]
    const exporters::IdDict{Module,Vector{String}} = IdDict{Module,Vector{String}}()
    "The functions that lack a method because its definition was passed over."
    const incomplete::Set{Symbol} = Set{Symbol}()
    "The names that were imported one by one, and that the runtime lacks."
    const lacking::Set{Symbol} = Set{Symbol}()
    "A package was loaded that is neither Julia's nor ours, so any import may precompile."
    has_packages::Bool = false
    "How many of the extensions that failed to load were reported."
    failed_extensions::Int = 0
    "It is a notebook, whose code runs as at Julia's prompt."
    interactive::Bool = false
    "The top-level statement that is running."
    line::LineNumberNode = LineNumberNode(0)
    "The `Cause` of the exception that is leaving the script."
    failure::Any = nothing
    "Something was not computed, so the script's values may be wrong."
    stale::Bool = false
    "A loop is about to be left, so periodic branches are taken at once."
    hastens::Bool = false
    "A statement or a call was passed over."
    passed_over::Bool = false
    "What was passed over may have defined globals."
    lost_globals::Bool = false
    "The `Site` of each statement that may launch."
    const launch_sites::Vector{Any} = Any[]
    launches::Int = 0
    "The scalar accesses to device arrays since this top-level statement or count of launches began."
    scalar_statement::Tuple{LineNumberNode,Int} = (LineNumberNode(0), 0)
    scalar_accesses::Int = 0
    "The launch that kernlens is running."
    launch::Union{Nothing,Hooks.Launch} = nothing
    "How many `atexit` hooks are not the script's."
    exit_hooks::Int = typemax(Int)
    concluded::Bool = false
    "The kernel or refused operation that was reported last."
    examined::Union{Nothing,Request} = nothing
    "The `Inquiry` into it, under `kernlens blame`."
    inquiry::Any = nothing
end

# Rewritten code holds the session, and a test that fails prints its code.
Base.show(io::IO, ::Session) = print(io, "kernlens")

"Whether a name that `mod` lacks is the runtime's omission."
function lacks(session::Session, mod::Module, name::Symbol)
    return name in session.lacking || lacks(session.runtime, mod, name)
end

"""
    answer(::Val{question}, session, words)

Answer a question that kernlens asks during a pause, with a `Message` or anything that
`write_json` takes.
"""
function answer end

function respond(session::Session, words::Vector{String})
    result = try
        answer(Val(Symbol(words[1])), session, words[2:end])
    catch exception
        return Message(@object(error = describe_exception(exception)))
    end
    result isa Message && return Message(@object(answer = result.body), result.payload)
    return Message(@object(answer = result))
end

"Report an event, answer questions until kernlens replies, and return the words of the reply."
function pause(session::Session, event::Symbol, facts::Object, payload::Vector{UInt8}=UInt8[])
    @lock session.lock begin
        send(session.link, Message(append!(@object(event), facts), payload))
        while true
            words = receive(session.link)::Vector{String}
            words[1] == "reply" && return words[2:end]
            words[1] == "stand_by" ? stand_by(session, words[2:end]) : send(session.link, respond(session, words))
        end
    end
end

"An exception as Julia prints it. The script may have defined how."
function describe_exception(@nospecialize(exception::Any))
    io = IOBuffer()
    try
        Base.invokelatest(showerror, IOContext(io, :limit => true), exception)
    catch
        write(io, type_text(typeof(exception)))
    end
    return String(take!(io))
end

first_line(text::String) = String(first(split(strip(text), '\n')))
