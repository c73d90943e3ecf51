// Colour, and source lines with carets, for every command that prints for people.
#pragma once

#include "kernlens/Support/Source.h"

namespace kernlens {

enum class Style { Strong, Faint, Gutter, Error, Warning, Note, Good };

/// Applies styles, or nothing when colour is off.
struct Painter {
  bool color = false;

  /// `text` must already be printable.
  std::string operator()(Style style, std::string_view text) const;
};

/// `text` made printable, with each tab as four spaces.
std::string displayText(std::string_view text);

/// How many terminal cells the result of displayText takes.
std::size_t displayWidth(std::string_view shown);

/// "heat.jl:5:19", without the parts that are unknown. It is not made printable.
std::string locationText(const Location &location);

/// The "-->" line and, where the source can be read, its line with carets and `label` beneath.
std::string sourceExcerpt(const Location &location, std::string_view label, Style style,
                          Sources &sources, Painter paint);

} // namespace kernlens
