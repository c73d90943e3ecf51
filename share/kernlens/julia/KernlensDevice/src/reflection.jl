# `code_llvm`, `@device_code_ptx` and their kin, which show a function as kernlens compiles it.

"The task-local key for what `@device_code_*` does with each kernel that is compiled."
const WATCHER = :kernlens_code_watcher

function reflect_on_compiled(@nospecialize(f::Any), request::KernlensHooks.Request)
    watcher = get(task_local_storage(), WATCHER, nothing)
    return watcher === nothing ? nothing : Base.invokelatest(watcher, f, request)
end

"The stages whose code is a value. That of the others is text."
const JULIA_STAGES = (:lowered, :typed)

"`code_STAGE([io,] f, types; options...)`"
function code_of(vendor::Vendor, stage::Symbol, io::IO, @nospecialize(f::Any), @nospecialize(types::Any);
                 always_inline::Bool=false, arch::Any=nothing, cap::Any=arch, options...)
    request = KernlensHooks.Request(; signature=Base.signature_type(f, types), name=kernel_name(f), origin=:cuda,
                                    method_table=table_of(vendor), always_inline, backend=nameof(vendor),
                                    written_for=nameof(vendor), arch=architecture_name(cap))
    code = KernlensHooks.reflect(stage, f, request)
    return stage in JULIA_STAGES ? code : print(io, code)
end

"An architecture as `--arch` spells it, or \"\" for none."
architecture_name(::Nothing) = ""
architecture_name(capability::VersionNumber) = "sm_$(capability.major)$(capability.minor)"

"What one `@device_code_*` has seen. The stage `:all` writes every stage into the folder `dir`."
Base.@kwdef struct Watcher
    stage::Symbol
    io::IO
    dir::String
    outer::Union{Watcher,Nothing} = get(task_local_storage(), WATCHER, nothing)
    "By signature."
    codes::Dict{Type,Any} = Dict{Type,Any}()
end

function (watcher::Watcher)(@nospecialize(f::Any), request::KernlensHooks.Request)
    (; stage, codes) = watcher
    haskey(codes, request.signature) && return nothing
    code = codes[request.signature] = stage === :all ? nothing : KernlensHooks.reflect(stage, f, request)
    stage === :all && return write_stages(joinpath(mkpath(watcher.dir), "$(request.name)_$(length(codes))"), f, request)
    return stage in JULIA_STAGES ? nothing : println(watcher.io, code)
end

function start_watching(stage::Symbol; io::IO=stdout, dir::AbstractString="", options...)
    stage === :all && isempty(dir) && throw(UndefKeywordError(:dir))
    return task_local_storage(WATCHER, Watcher(; stage, io, dir))
end

stop_watching(watcher::Watcher) = task_local_storage(WATCHER, watcher.outer)

watched_code(watcher::Watcher) =
    watcher.stage === :typed ? watcher.codes : watcher.stage === :lowered ? vcat(values(watcher.codes)...) : nothing

"The code that evaluates the last of a macro's `parts` while the others watch it. Its assignments stay visible."
function watching_call(stage::Symbol, parts::Tuple)
    watcher = gensym(:watcher)
    options = [Meta.isexpr(option, :(=)) ? Expr(:kw, option.args...) : option for option in parts[1:end-1]]
    return Expr(:block, :(local $watcher = $start_watching($(QuoteNode(stage)); $(options...))),
                Expr(:tryfinally, parts[end], :($stop_watching($watcher))), :($watched_code($watcher)))
end

function write_stages(stem::String, @nospecialize(f::Any), request::KernlensHooks.Request)
    for (stage, ending) in (:lowered => "lowered.jl", :typed => "typed.jl", :llvm => "opt.ll", :native => "asm")
        code = KernlensHooks.reflect(stage, f, request)
        write("$stem.$ending", stage in JULIA_STAGES ? join(code, '\n') : code)
    end
    return nothing
end

"Give `mod` `code_NAME` and `@device_code_NAME` for the usual stages and for `machine`, pairs of a name and a stage."
function define_reflection(mod::Module, vendor::Vendor, machine::Pair{Symbol,Symbol}...)
    for (name, stage) in (:lowered => :lowered, :typed => :typed, :warntype => :warntype, :llvm => :llvm, machine...,
                          "" => :all)
        watching = stage === :all ? :device_code : Symbol(:device_code_, name)
        Core.eval(mod, quote
            macro $watching(parts::Any...)
                return esc($watching_call($(QuoteNode(stage)), parts))
            end
            export $(Symbol("@", watching))
        end)
        stage === :all && continue
        showing = Symbol(:code_, name)
        Core.eval(mod, quote
            $showing(io::IO, f::Any, types::Any; options...) =
                $code_of($vendor, $(QuoteNode(stage)), io, f, types; options...)
            $showing(f::Any, types::Any; options...) = $showing(stdout, f, types; options...)
        end)
    end
    return nothing
end
