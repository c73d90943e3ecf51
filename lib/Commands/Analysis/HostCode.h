// What a script's source says about what its run did not do. Functions are matched by name, so an
// answer may name too much code but not too little. Nothing here makes a kernel invalid.
#pragma once

#include "Julia/Syntax/Program.h"

#include <map>
#include <set>

namespace kernlens {

/// A kernel that the source defines or launches.
struct SourceKernel {
  std::string name;
  /// Its definition, or else the launch of something that the script does not define.
  const syntax::Node *node = nullptr;
  bool defined = true;
  /// `@kernel` defines it.
  bool portable = false;
};

class HostCode {
public:
  /// A file that cannot be parsed adds nothing.
  void add(const SourceFile &file, std::string_view tree);
  bool has(const std::string &path) const { return trees.contains(path); }

  syntax::Nodes everywhere(const syntax::Predicate &wanted) const;
  const syntax::Nodes &methodsOf(const std::string &name) const;
  /// The script's methods that `call` may run: none for a function of a package's module.
  const syntax::Nodes &methodsCalledBy(const syntax::Node &call) const;
  /// The simple statements that a line belongs to, or else the loops and branches that start on it.
  syntax::Nodes statementsAt(const Location &line, bool compound) const;
  /// The functions to which Julia gives this line.
  syntax::Nodes functionsAt(const Location &line) const;
  /// `code`, and the functions that it mentions, directly or not.
  syntax::Nodes reach(syntax::Nodes code) const;

  /// The macro's definition or the quotation that a line lies in; null for any other line.
  const syntax::Node *templateAt(const Location &line) const;
  /// The macros here that make a kernel which has no name of the user's, and their calls.
  std::set<std::string> kernelMacros() const;
  syntax::Nodes kernelMacroCalls() const;

  std::vector<SourceKernel> kernels() const;
  /// Whether running `code` could come to `kernel`.
  bool leadsTo(const syntax::Nodes &code, const SourceKernel &kernel) const;
  /// Whether only definitions follow the top-level statement at `line`.
  bool isLast(const Location &line) const;
  /// Whether the line is in a `try` that launches nothing, and whose handler lets the script go on.
  bool expectsFailure(const Location &line) const;
  bool mayWriteFiles() const;
  bool measuresTime() const;

private:
  std::map<std::string, std::unique_ptr<SyntaxTree>> trees;
  std::map<std::string, syntax::Nodes> methods;
  std::set<std::string> modules = {"Main"};
};

/// A variable's scope, which is null for a global, and its name. Fields go by their names alone.
using HostVariable = std::pair<const syntax::Node *, std::string>;
HostVariable variableOf(const syntax::Node &name);

/// With its "@".
std::string macroName(const syntax::Node &definition);
/// Whether `node` names a function that gives a device array.
bool makesDeviceArray(const syntax::Node &node);
bool readsClock(const syntax::Node &node);
/// Whether any of `code` itself launches a kernel.
bool launchesKernel(const syntax::Nodes &code);
/// Whether any of `code` itself launches a kernel, makes a device array or includes a file.
bool usesGpu(const syntax::Nodes &code);
/// Whether any of `code` itself writes into an array or another object.
bool mutates(const syntax::Nodes &code);
/// Whether a `break` or `return` can end the loop.
bool endsEarly(const syntax::Node &loop);

} // namespace kernlens
