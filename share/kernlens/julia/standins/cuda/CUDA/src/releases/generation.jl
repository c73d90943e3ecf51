# Which release of CUDA.jl this stands for. kernlens writes that into its copy of the file `generation`.

const CHOSEN = let path = joinpath(@__DIR__, "..", "..", "generation")
    include_dependency(path)
    tryparse(VersionNumber, read(path, String))
end

"Whether this has the names that `release` added. With no release chosen, it has every one's."
has_names_of(release::VersionNumber) = CHOSEN === nothing || CHOSEN >= release

"Whether this has what `release` changed or took away. With no release chosen, it behaves as 5.9."
behaves_as(release::VersionNumber) = CHOSEN !== nothing && CHOSEN >= release

"What the releases up to this one have added, of a table of `release => names`."
added(table::Pair{VersionNumber,<:Tuple}...) =
    Tuple(name for (release, names) in table if has_names_of(release) for name in names)
