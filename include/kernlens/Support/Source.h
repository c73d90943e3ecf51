// Source text, addressed by line and column.
#pragma once

#include "kernlens/Support/Location.h"

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace kernlens {

/// The bytes of one file. As in Julia, "\n" ends a line. A byte-order mark takes no column.
class SourceFile {
public:
  SourceFile(std::string path, std::string bytes);

  const std::string &path() const { return name; }
  const std::string &bytes() const { return content; }
  int lineCount() const { return static_cast<int>(lineStarts.size()); }

  /// A line without its "\n" or "\r\n"; empty if there is no such line.
  std::string_view line(int number) const;
  /// The byte offset of a position, clamped to the line and the file.
  std::size_t offsetOf(int line, int column) const;
  Location locationOf(std::size_t offset) const;

private:
  std::string name;
  std::string content;
  std::vector<std::size_t> lineStarts;
};

/// Reads each file once, so that a report, its columns and its edits see the same text. Paths that
/// name the same place from the working directory share an entry. Copies share the files read.
class Sources {
public:
  /// Null if the file cannot be read.
  const SourceFile *find(const std::string &path);
  /// Makes `bytes` the text of `path`, as for an editor's unsaved buffer.
  void set(const std::string &path, std::string bytes);
  /// Adds the files of `other` that this has not seen.
  void merge(const Sources &other);

private:
  std::map<std::string, std::shared_ptr<const SourceFile>> files;
};

} // namespace kernlens
