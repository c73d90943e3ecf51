// Separates Julia code from its comments and strings. Julia's own parser cannot serve here: this
// decides which files Julia is started for at all.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kernlens {

/// A range of bytes.
struct Span {
  std::size_t begin = 0, end = 0;
};

struct JuliaText {
  /// The text with spaces for its comments and for the contents of its string, command and
  /// character literals. Offsets and line breaks are unchanged; interpolated code stays.
  std::string code;
  /// The comments that run from a "#" to the end of a line.
  std::vector<Span> lineComments;
  /// The text ends inside a string or a block comment.
  bool unterminated = false;
};

JuliaText scanJulia(std::string_view text);

/// Whether a file starts with the byte-order mark of UTF-16, which Julia cannot read.
bool isUtf16(std::string_view bytes);

/// A byte of a name, counting every byte outside ASCII as one.
bool isNameByte(char byte);

} // namespace kernlens
