// What is known about packages that scripts often use and that need not be installed.
#pragma once

#include <string>
#include <vector>

namespace kernlens {

/// Whether each of these only plots, prints, times or saves. Such a package launches no kernel of
/// the user's, and leaves the arrays that it is given as they are.
bool onlyShowResults(const std::vector<std::string> &packages);

/// Whether one of `packages` could export `name` for use in a kernel.
bool mayServeKernels(const std::vector<std::string> &packages, const std::string &name);

/// Those that check a package's code, style or docs, and so are left out of its tests.
std::vector<std::string> inspectingPackages();

} // namespace kernlens
