// Where in a function's source its variables and calls are.
#pragma once

#include "kernlens/Fix/Workspace.h"

namespace kernlens {

struct Mention {
  enum class Kind {
    Read,
    /// The target of an assignment, or a loop's variable.
    Write,
    Parameter,
    Call,
  };
  Kind kind = Kind::Read;
  /// The variable, or the function that the syntax is lowered to: "getindex" for `a[i]`.
  std::string name;
  /// Cut off at the end of its first line.
  Location span;
  /// The line that Julia gives it: that of the statement that it is part of.
  int statementLine = 0;
};

/// The mentions in the function called `name` (or else the anonymous one) that is defined at that
/// line, without those in its closures. Calls come after their arguments, as they are evaluated.
std::vector<Mention> mentionsIn(Workspace &workspace, const Location &definition,
                                const std::string &name);

} // namespace kernlens
