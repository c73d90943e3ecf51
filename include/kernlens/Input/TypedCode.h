// Reads the `typed.jl` of a `@device_code` dump: the kernel's statements as Julia prints them.
#pragma once

#include "kernlens/Model/Diagnostic.h"

#include <string>
#include <string_view>
#include <vector>

namespace kernlens {

/// A statement that names something of which the IR has only the address.
struct TypedStatement {
  enum class Kind { DynamicCall, GlobalRead };
  Kind kind = Kind::DynamicCall;
  /// A function without its module ("convert"), or a global with it ("Main.rate").
  std::string name;
  /// The kernel's own line, and the line in the innermost inlined function.
  int outerLine = 0, innerLine = 0;

  bool operator==(const TypedStatement &) const = default;
};

/// In the order of the text. Whatever it does not understand it skips, so it never fails.
std::vector<TypedStatement> parseTypedCode(std::string_view text);

/// The kernel's name, first line and return type, if the text has them all.
std::optional<Frame> typedKernel(std::string_view text);

} // namespace kernlens
