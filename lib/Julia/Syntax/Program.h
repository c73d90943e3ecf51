// Searches across the user's files. Functions and types are matched by name, whatever their module,
// so a search may find too much but not too little.
#pragma once

#include "Scope.h"
#include "kernlens/Fix/Workspace.h"

namespace kernlens::syntax {

class Program {
public:
  explicit Program(Workspace &workspace) : workspace(workspace) {}

  /// What satisfies `wanted` at a line. Julia gives a whole statement the number of its first line,
  /// so this takes the first of these that has any: the nodes that start on the line, those in a
  /// statement that starts on it, and those that span it, innermost first.
  Nodes near(const Location &where, const Predicate &wanted) const;
  /// The first of those, or null.
  const Node *firstNear(const Location &where, const Predicate &wanted) const;
  Nodes everywhere(const Predicate &wanted) const;

  /// The one struct of that name, which may be written as Julia prints types; otherwise null.
  const Node *structNamed(const std::string &type) const;
  Nodes methodsOf(const std::string &name) const;

  /// The call that holds the arguments of the launch at that line, or null.
  const Node *launchNear(const Location &where) const;
  /// The calls and launches that give `function` its arguments. None if it has other methods or is
  /// also used as a value, since then not all of them can be told.
  std::optional<Nodes> callsOf(const Node &function) const;

  /// Whether the array that `value` gives may be written to, here or in a function that it is
  /// passed or returned to. `fields` lead from `value` to the array, if it is inside something.
  bool mayBeWritten(const Node &value, const std::vector<std::string> &fields = {}) const;

private:
  Workspace &workspace;
};

/// Whether `call` holds a launch's arguments: under a launch macro, or calling a kernel object.
bool isLaunch(const Node &call);

/// The argument at a zero-based position; null if there is none, or a splat hides it.
const Node *argumentAt(const Node &call, std::size_t position);

} // namespace kernlens::syntax
