// What `warntype` shows, as data. Julia's inference and kernlens's inference over IR both give it.
#pragma once

#include "kernlens/Model/IrTypes.h"

namespace kernlens {

struct ListedType {
  /// Empty for a statement with no result, or one that nothing uses.
  std::string text;
  Stability stability = Stability::Concrete;
};

struct ListedVariable {
  std::string name;
  ListedType type;
};

struct ListedStatement {
  /// The label of the basic block that starts here, if one does.
  std::string block;
  /// What it defines: "%3", or a variable.
  std::string target;
  std::string code;
  ListedType type;
  /// In the function's own file; 0 if unknown.
  int line = 0;
  /// What to show beside that line, such as "i::Int64"; often empty.
  std::string remark;
  /// Why a type is first lost here; empty if none is.
  std::string loss;
  /// The callees that are opened beneath it, as indices into KernelListing::functions.
  std::vector<int> opened;

  /// The variable or function that the loss is about, and its place in the source.
  std::string subject;
  std::optional<Location> span;
};

struct ListedFunction {
  std::string name;
  Location definition;
  bool user = false;
  std::vector<ListedVariable> arguments, locals;
  ListedType returns;
  std::vector<ListedStatement> statements;
};

struct KernelListing {
  std::string name, signature;
  /// From LLVM IR, not from Julia's inference.
  bool fromIr = false;
  /// The kernel comes first.
  std::vector<ListedFunction> functions;
  /// The kernel, then the user's functions that are not opened beneath another.
  std::vector<int> roots;
};

/// The listing of IR. `all` also lists the functions in which no type is lost.
KernelListing listIr(const KernelTypes &kernel, bool all);

} // namespace kernlens
