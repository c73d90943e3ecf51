# Which release a stand-in stands for. kernlens writes that into its copy of the package's file `generation`.

"""
Give the stand-in `mod`, whose folder is `root`, the constant `CHOSEN` and two tests of a release:
`has_names_of`, whether it has the names that the release added, and `behaves_as`, whether it has what the
release changed or took away. With no release chosen, it has every one's names and behaves as the oldest.
"""
function define_generation(mod::Module, root::String)
    path = joinpath(root, "generation")
    include_dependency(path)
    return Core.eval(mod, quote
        const CHOSEN = $(tryparse(VersionNumber, read(path, String)))
        has_names_of(release::VersionNumber) = CHOSEN === nothing || CHOSEN >= release
        behaves_as(release::VersionNumber) = CHOSEN !== nothing && CHOSEN >= release
    end)
end
