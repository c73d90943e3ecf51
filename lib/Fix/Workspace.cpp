#include "kernlens/Fix/Workspace.h"

#include "kernlens/Support/Files.h"

namespace kernlens {

Workspace::Workspace(Sources &sources, const std::vector<std::string> &files, Parser parser)
    : sources(sources), files(files), parser(std::move(parser)) {}

} // namespace kernlens
