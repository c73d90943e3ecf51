#pragma once

#include "kernlens/Analysis/Check.h"
#include "kernlens/Project/Package.h"

namespace kernlens {

struct ScriptInput {
  enum class Role {
    /// A script by itself, or one of those in the `test` folder of `package`.
    Script,
    /// The `test/runtests.jl` of `package`.
    Tests,
    /// It only loads `package`, for the kernels that are declared.
    Loader,
  };

  std::string path, text;
  Role role = Role::Script;
  /// The package in whose test environment it runs.
  std::optional<Package> package;
  /// What the user named, if that is not `path`.
  std::string input;
  /// The signatures of the kernels on which the project's compiler has crashed.
  std::vector<std::string> crashing;
};

/// Runs a script in a probe that has run nothing yet. Findings made before a
/// stop are kept.
Report checkScript(const ScriptInput &script, const CheckOptions &options, Probe &probe,
                   ScriptObserver *observer);

} // namespace kernlens
