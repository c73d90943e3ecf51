// Searches across the user's files. Functions and types are matched by name, whatever their module,
// so a search may find too much but not too little.
#pragma once

#include "Scope.h"
#include "kernlens/Fix/Workspace.h"

#include <map>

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
  bool has(const Predicate &wanted) const { return !everywhere(wanted).empty(); }
  /// Null if the file is not the user's.
  const SyntaxTree *tree(const std::string &path) const { return workspace.tree(path); }

  /// The one struct of that name, which may be written as Julia prints types; otherwise null.
  const Node *structNamed(const std::string &type) const;
  Nodes methodsOf(const std::string &name) const;

  /// The call that holds the arguments of the launch at that line, or null.
  const Node *launchNear(const Location &where) const;
  /// The calls and launches that give `function` its arguments. None if it has other methods or is
  /// also used as a value, since then not all of them can be told.
  std::optional<Nodes> callsOf(const Node &function) const;
  /// Whether all of those are launches, so that no other function can call it.
  bool isOnlyLaunched(const Node &function) const;
  /// The method that a call or launch runs, if that is the only one of a function of the user's.
  const Node *methodFor(const Node &call) const;

  // Mutation.cpp

  /// Whether the array that `value` gives may be written to, here or in a function that it is
  /// passed or returned to. `fields` lead from `value` to the array, if it is inside something.
  /// Good only for withholding an edit: it takes libraries at their word.
  bool mayBeWritten(const Node &value, const std::vector<std::string> &fields = {}) const;

  // Bindings.cpp

  /// The mentions of a variable: for a global, those in every file, bare or qualified.
  Nodes usesOf(const Node &name) const;
  /// As `valueOf`, but no other file may assign it either.
  const Node *definitionOf(const Node &name) const;
  /// Whether the user gives a global of that name a meaning, or imports one from a package other
  /// than Julia's and the vendors'.
  bool defines(const std::string &name) const;
  /// Whether `name` is only ever read: no variable, field, keyword or symbol anywhere has it.
  bool isUnbound(const std::string &name) const;
  /// Whether a name, bare or qualified, is one of the space-separated `names` and means what it
  /// does in Base or in the vendor's package.
  bool isLibrary(const Node &name, std::string_view names) const;
  /// The same for what a call or an operator names.
  bool callsLibrary(const Node &call, std::string_view names) const;
  /// Whether `function` is the user's own, and no method of a library's function or a constructor.
  bool isOwn(const Node &function) const;

  // Circumstances.cpp

  /// Whether the files show every use of every name: nothing evaluates code, makes up a name, takes
  /// a module as a value, or includes a file that is not among them.
  bool isClosed() const;
  /// Whether what a library's function, an operator or a macro does is the library's affair alone.
  bool leavesLibrariesAlone() const;
  /// Whether every run takes the path that a trial takes: the program asks nothing of its
  /// surroundings, starts no task, and loads no package that could do so for it.
  bool runsOneWay() const;
  /// Whether its data may differ from run to run.
  bool drawsRandomNumbers() const;
  /// Whether it has a `try` or a test that could tell if, or how, some code fails.
  bool watchesErrors() const;
  /// Whether a function may ask what kind of array it has, or a method be chosen by that.
  bool tellsArraysApart() const;
  /// Whether a kernel that is compiled ahead of its launch may be called with other arguments.
  bool reusesKernel() const;
  /// Whether a program other than the one that was checked includes one of its files.
  bool isShared() const;
  /// Whether nothing could choose or silence a logger: only modules that have no means to are used.
  bool keepsDefaultLogger() const;
  /// Whether no program loads the file twice.
  bool isLoadedOnce(const SyntaxTree &tree) const;
  /// Whether the file is part of the input that was checked, and not only of another that shares
  /// some of its files.
  bool wasChecked(const SyntaxTree &tree) const;

private:
  bool isOwnModule(const std::string &name) const;
  /// The `include` calls that name the file.
  Nodes includersOf(const SyntaxTree &tree) const;

  Workspace &workspace;
  /// The answers that take a walk through every file.
  mutable std::optional<bool> closed, librariesAlone, oneWay, random;
  mutable std::map<std::string, bool> defined;
};

/// Whether `name` is that of Base, of a vendor's package, or of one that kernels are written with.
bool isKnownModule(const std::string &name);

/// Whether it is a `try` or a test that could tell if, or how, the code in it fails.
bool catchesErrors(const Node &node);

/// Whether this mention defines or imports a global, as `Program::defines` counts them.
bool givesMeaning(const Node &name);

/// Whether `call` holds a launch's arguments: under a launch macro, or calling a kernel object.
bool isLaunch(const Node &call);

/// The argument at a zero-based position; null if there is none, or a splat hides it.
const Node *argumentAt(const Node &call, std::size_t position);

} // namespace kernlens::syntax
