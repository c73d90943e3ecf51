// What a Julia file seems to do, judged without running it. It only selects files; no verdict
// rests on it.
#pragma once

#include <filesystem>
#include <vector>

namespace kernlens {

struct ScriptOutline {
  /// Its code launches or declares a kernel, or makes a device array, whose operations launch them.
  bool usesGpu = false;
  /// The real paths of the files that it includes by a literal path.
  std::vector<std::filesystem::path> includes;
};

ScriptOutline outlineScript(const std::filesystem::path &path, std::string_view text);

} // namespace kernlens
