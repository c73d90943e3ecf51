# Writes a snapshot of the running Julia, for `kernlens doctor`:
#
#     include("/path/to/share/kernlens/snapshot.jl")
#
# The file goes to `ENV["KERNLENS_SNAPSHOT"]`, a file or a folder, or else to the working directory;
# its path is the value of the `include`. This loads no package and defines no name, so it leaves
# the process as it found it. It records no command line, and only the variables listed here.
let
    variables = split("""
        CUDA_HOME CUDA_LAUNCH_BLOCKING CUDA_PATH CUDA_ROOT CUDA_VISIBLE_DEVICES JULIA_CPU_TARGET
        JULIA_CUDA_HARD_MEMORY_LIMIT JULIA_CUDA_MEMORY_POOL JULIA_CUDA_SOFT_MEMORY_LIMIT
        JULIA_CUDA_USE_COMPAT JULIA_DEPOT_PATH JULIA_LLVM_ARGS JULIA_LOAD_PATH JULIA_NUM_GC_THREADS
        JULIA_NUM_THREADS JULIA_PROJECT LD_LIBRARY_PATH LD_PRELOAD PYTHON_JULIACALL_CHECK_BOUNDS
        PYTHON_JULIACALL_COMPILE PYTHON_JULIACALL_COMPILED_MODULES PYTHON_JULIACALL_HANDLE_SIGNALS
        PYTHON_JULIACALL_INLINE PYTHON_JULIACALL_OPTIMIZE PYTHON_JULIACALL_THREADS
        """)

    # Each flag's field of `JLOptions`, and its spellings for the values 0, 1, ... of that field.
    spellings = [
        ("--check-bounds", :check_bounds, "auto yes no"),
        ("--code-coverage", :code_coverage, "none user all path"),
        ("--compile", :compile_enabled, "no yes all min"),
        ("--compiled-modules", :use_compiled_modules, "no yes existing strict"),
        ("--debug-info", :debug_level, "0 1 2"),
        ("--depwarn", :depwarn, "no yes error"),
        ("--handle-signals", :handle_signals, "no yes"),
        ("--inline", :can_inline, "no yes"),
        ("--min-optlevel", :opt_level_min, "0 1 2 3"),
        ("--optimize", :opt_level, "0 1 2 3"),
        ("--pkgimages", :use_pkgimages, "no yes existing"),
        ("--sysimage-native-code", :use_sysimage_native_code, "no yes"),
        ("--track-allocation", :malloc_log, "none user all path"),
    ]

    Section = Dict{String,String}
    options = Base.JLOptions()
    isstdlib(name::String)::Bool = isdir(joinpath(Sys.STDLIB, name))

    function flags()::Dict
        found = Section("--threads" => string(Threads.nthreads()))
        for (flag, field, words) in spellings
            hasfield(typeof(options), field) || continue
            value = getfield(options, field)
            found[flag] = get(split(words), value + 1, string(value))
        end
        # Thread pools and collector threads came with Julia 1.9 and 1.10.
        if VERSION >= v"1.10"
            interactive = Threads.nthreads(:interactive)
            interactive > 0 && (found["--threads"] *= ",$interactive")
            found["--gcthreads"] = string(Threads.ngcthreads())
        end
        return found
    end

    function process()::Dict
        found = Section("version" => string(VERSION), "platform" => Sys.MACHINE,
                        "bindir" => Sys.BINDIR, "sysimage" => unsafe_string(options.image_file))
        for path in Base.Libc.Libdl.dllist()
            name = lowercase(basename(path))
            (startswith(name, "libcuda.so") || name == "nvcuda.dll") && (found["driver"] = path)
        end
        return found
    end

    function loaded()::Dict
        found = Section()
        for (id, package) in Base.loaded_modules
            (id.uuid === nothing || isstdlib(id.name)) && continue
            # `pkgversion` came with Julia 1.9.
            version = isdefined(Base, :pkgversion) ? Base.pkgversion(package) : nothing
            found[id.name] = string(something(version, "loaded"))
        end
        return found
    end

    # A damaged project file is itself worth recording, and must not stop the host program.
    function readtoml(path::Any, project::Dict)::Dict
        (path === nothing || !isfile(path)) && return Dict{String,Any}()
        try
            return Base.parsed_toml(path)
        catch
            project["unreadable"] = path
            return Dict{String,Any}()
        end
    end

    # The sections "project" and "packages": what the active project would load.
    function environment()::Tuple
        active = something(Base.active_project(), "none")
        project = Section("active" => active, "load path" => join(LOAD_PATH, ", "),
                          "depots" => join(DEPOT_PATH, ", "))
        packages = Section()
        toml = readtoml(active, project)
        isempty(toml) && return project, packages
        manifest = readtoml(Base.project_file_manifest_path(active), project)
        haskey(manifest, "julia_version") && (project["resolved by"] = manifest["julia_version"])
        # Before Julia 1.7 a manifest has its packages at the top.
        for (name, entries) in get(manifest, "deps", manifest)
            (entries isa Vector && !isstdlib(name)) || continue
            packages[name] = get(first(entries), "version", "unversioned")
        end
        preferences = readtoml(joinpath(dirname(active), "LocalPreferences.toml"), project)
        for table in (get(toml, "preferences", Dict()), preferences), key in ("version", "local")
            value = get(get(table, "CUDA_Runtime_jll", Dict()), key, nothing)
            value === nothing || (project["CUDA_Runtime_jll.$key"] = string(value))
        end
        return project, packages
    end

    function quoted(text::String)::String
        escaped = map(collect(text)) do c
            !isvalid(c) ? "\\ufffd" :
            c < ' ' || c == '"' || c == '\\' ? "\\u" * string(UInt32(c), base=16, pad=4) : string(c)
        end
        return "\"" * join(escaped) * "\""
    end

    function json(name::String, section::Dict)::String
        lines = ["\n    $(quoted(k)): $(quoted(section[k]))" for k in sort!(collect(keys(section)))]
        return ",\n  $(quoted(name)): {$(join(lines, ","))\n  }"
    end

    # In a folder, each snapshot of each process gets a name of its own.
    function destination()::String
        chosen = abspath(get(ENV, "KERNLENS_SNAPSHOT", ""))
        isdir(chosen) || return chosen
        stem = joinpath(chosen, "kernlens-snapshot-$(getpid())")
        path, count = "$stem.json", 1
        while ispath(path)
            path = "$stem-$(count += 1).json"
        end
        return path
    end

    let (project, packages) = environment(), path = destination()
        set = Section(name => ENV[name] for name in variables if haskey(ENV, name))
        text = string("{\n  \"kernlens_snapshot\": 1", json("julia", process()),
                      json("flags", flags()), json("project", project), json("packages", packages),
                      json("loaded", loaded()), json("environment", set), "\n}\n")
        write(path, text)
        println(stderr, "kernlens: wrote ", path)
        path
    end
end
