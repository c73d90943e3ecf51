# The environment of a package's tests, written into kernlens's own depot.

"The packages that `Pkg.test` adds to the package's own."
function test_dependencies(package::Source, tests::Source)
    isempty(tests.project) || return section(tests, "deps")
    known = merge(section(package, "weakdeps"), section(package, "extras"))
    targets = get(section(package, "targets"), "test", ())
    return Table(name => known[name] for name in targets if haskey(known, name))
end

function manifest_entry(id::PkgId, source::Source)
    entry = Table("uuid" => string(id.uuid), "deps" => dependencies(source))
    is_stdlib(source) || (entry["path"] = rstrip(source.folder, '/'))
    for key in ("version", "weakdeps", "extensions")
        haskey(source.project, key) && (entry[key] = source.project[key])
    end
    return entry
end

"Another check may be reading the file."
function replace_file(path::String, table::Table)
    draft = string(path, '.', getpid())
    open(io::IO -> TOML.print(io, table; sorted=true), draft, "w")
    return Base.Filesystem.rename(draft, path)
end

"Make the active project one with the `direct` dependencies, and keep `others` for their preferences."
function activate(resolution::Resolution, direct::Vector{PkgId}, others::Vector{String})
    entries = Table()
    for (id, source) in resolution.chosen
        push!(get!(Vector{Table}, entries, id.name), manifest_entry(id, source))
    end
    # Julia names compiled files after the project, so its path stays the same from check to check.
    folder = mkpath(joinpath(DEPOT_PATH[1], "environments", string(hash(others); base=16)))
    rm(joinpath(folder, "LocalPreferences.toml"); force=true)
    replace_file(joinpath(folder, "Manifest.toml"),
                 Table("manifest_format" => "2.0", "julia_version" => string(VERSION), "deps" => entries))
    project = joinpath(folder, "Project.toml")
    replace_file(project, Table("deps" => Table(id.name => string(id.uuid) for id in direct)))
    Base.set_active_project(project)
    # What the tests activate later has no manifest, so this one has to stay in sight.
    at = something(findfirst(==("@"), LOAD_PATH), length(LOAD_PATH))
    splice!(LOAD_PATH, at+1:at, [project; others])
    return nothing
end

"The releases of each package that its stand-in can take the place of."
const FOLLOWED = ("KernelAbstractions" => [VersionNumber(0, minor, patch) for minor in 9:10 for patch in 0:99],
                  "CUDA" => [VersionNumber(major, minor, 99) for major in 5:6 for minor in 0:99])

"The first of Julia and the stand-ins that `package` does not admit, or `nothing`."
function first_refused(session::Session, package::Source)
    for (name, versions) in ("julia" => [VERSION], (session.runtime isa Probe.Builtin ? FOLLOWED : ())...)
        admits(package, name, versions...) || return name
    end
    return nothing
end

"""
Load the package from its source, since some of its files are buffers and precompilation reads the disk.
"""
function load_edited(session::Session, id::PkgId, package::Source)
    Probe.include_from_buffers(session.buffers)
    set_uuid(uuid::UUID) = ccall(:jl_set_module_uuid, Cvoid, (Any, NTuple{2,UInt64}),
                                 Base.__toplevel__, convert(NTuple{2,UInt64}, uuid))
    entry = joinpath(package.folder, "src", id.name * ".jl")
    set_uuid(id.uuid)
    try
        Base.invokelatest(Base.include, Base.__toplevel__, entry)
    finally
        set_uuid(UUID(0))
    end
    Base.@lock Base.require_lock begin
        Base.set_pkgorigin_version_path(id, entry)
        Base.insert_extension_triggers(id)
        Base.invokelatest(Base.run_package_callbacks, id)
    end
    return nothing
end

"""
Activate the environment for the tests of the package in `words[1]`, with the versions of the project
`words[2]` if that is not empty. The answer says what keeps the package from loading, and which of the
tests' packages are not installed.
"""
function Probe.answer(::Val{:environment}, session::Session, words::Vector{String})
    package, tests = Source(words[1]), Source(joinpath(words[1], "test"))
    id = PkgId(UUID(package.project["uuid"]), package.project["name"])
    projects = isempty(words[2]) ? [package, tests] : [package, tests, Source(words[2])]
    resolution = Resolution()
    foreach(project::Source -> pin_manifest!(resolution, project), projects)
    foreach(project::Source -> pin_sources!(resolution, project), projects)
    resolution.pinned[id.uuid] = package.folder
    has_stand_in(id) && return @object(shadowed = true)
    refused = first_refused(session, package)
    refused === nothing || return @object(refused, bounds = section(package, "compat")[refused])
    bounding = isempty(tests.project) ? package : tests
    needed = ids_in(merge(test_dependencies(package, tests), dependencies(projects[end])))
    # A runner may install a package before it imports it.
    imported = push!(imported_packages(test_files(package.folder, session.buffers)), "CUDA")
    optional = PkgId[PkgId(UUID(source.project["uuid"]), name)
                     for name in setdiff!(imported, (other.name for other in [id; needed]))
                     for source in first(installed(name), 1)]
    wanted = Pair{PkgId,Source}[id => package; (other => bounding for other in needed)...;
                                (other => package for other in optional)...]
    lacking = first(choose_all!(resolution, wanted))
    lacking === nothing || return @object(lacking = lacking.name)

    is_there(other::PkgId) = haskey(resolution.chosen, other) || has_stand_in(other)
    direct = filter!(is_there, [first.(wanted); ids_in(dependencies(package))])
    activate(resolution, direct, String[each.folder for each in reverse(projects) if !isempty(each.project)])
    any(startswith(joinpath(package.folder, "src", "")), keys(session.buffers)) &&
        load_edited(session, id, package)
    return @object(missing = sort!(String[other.name for other in needed if !is_there(other)]))
end
