// The user's source files and their syntax trees.
#pragma once

#include "kernlens/Support/Source.h"

#include <functional>

namespace kernlens {

class SyntaxTree;

/// Parses Julia text with the probe's `syntax_tree` and returns its JSON. It may throw Error.
using Parser = std::function<std::string(const std::string &text)>;

/// Parses each file once, and only when asked for it.
class Workspace {
public:
  /// `files` are the user's own: the only ones that are searched for definitions, or edited.
  Workspace(Sources &sources, const std::vector<std::string> &files, Parser parser);

  /// Null if the file is not the user's, or cannot be read or parsed.
  const SyntaxTree *tree(const std::string &path);
  /// The trees of all the user's files; none unless every one of them could be parsed, because a
  /// claim such as "never reassigned" needs them all.
  std::vector<const SyntaxTree *> trees();

private:
  Sources &sources;
  std::vector<std::string> files;
  Parser parser;
  std::map<std::string, std::shared_ptr<const SyntaxTree>> parsed;
};

} // namespace kernlens
