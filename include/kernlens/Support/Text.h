// Small operations on UTF-8 text.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kernlens {

/// `text` as valid UTF-8 with control and bidirectional-override characters spelt out ("\x1b"), so
/// that a terminal shows it and never obeys it. Line breaks are spelt out too.
std::string printable(std::string_view text);

/// `text` as one word of a POSIX shell command.
std::string shellQuoted(std::string_view text);

/// "`text`".
std::string ticked(std::string_view text);

/// "1 error", "2 errors".
std::string counted(std::size_t count, std::string_view noun);

std::string joined(const std::vector<std::string> &parts, std::string_view separator = ", ");

/// "a", "a and b", "a, b and c".
std::string listed(const std::vector<std::string> &parts);

std::string_view trimmed(std::string_view text);

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

std::size_t codePointCount(std::string_view text);

/// The byte offset of the code point with the given zero-based index, or the size past the end.
std::size_t codePointOffset(std::string_view text, std::size_t index);

/// At most `limit` code points, ending in "…" where it was cut.
std::string shortened(std::string_view text, std::size_t limit);

/// The candidate that `name` is most likely a misspelling of. Earlier candidates win ties.
std::optional<std::string> nearestName(std::string_view name,
                                       const std::vector<std::string> &candidates);

/// A hexadecimal digest that is the same on every machine and in every release.
std::string digest(std::string_view bytes);

} // namespace kernlens
