#include "Patch.h"

#include "kernlens/Support/Text.h"

#include <tuple>

namespace kernlens::syntax {
namespace {

std::string_view textBefore(const Node &node) {
  const SourceFile &file = node.tree->file();
  return file.line(node.line()).substr(0, node.begin - file.offsetOf(node.line(), 1));
}

std::string_view textAfter(const Node &node) {
  const SourceFile &file = node.tree->file();
  return file.line(node.lastLine()).substr(node.end - file.offsetOf(node.lastLine(), 1));
}

/// Whether at most a semicolon and a comment follow.
bool endsLine(const Node &node) {
  std::string_view rest = textAfter(node);
  rest.remove_prefix(std::min(rest.find_first_not_of(" \t;"), rest.size()));
  return rest.empty() || (rest.starts_with('#') && !rest.starts_with("#="));
}

/// In `(a; b)` a line break does not separate statements.
bool isParenthesised(const Node &statement) {
  const Node &block = *statement.parent;
  return block.is(Block) && block.begin < block[0].begin && block.text().starts_with('(');
}

/// The `using` and `import` statements that belong to a module itself.
Nodes importsOf(const Node &module) {
  return module.all(
      [&](const Node &node) { return node.is(Using, Import) && &moduleOf(node) == &module; });
}

/// Those that come before `site`, and under no condition.
Nodes importsBefore(const Node &site) {
  return select(importsOf(moduleOf(site)), [&](const Node &node) {
    return node.begin < site.begin && &topStatementOf(node) == &node;
  });
}

} // namespace

std::string lineBreakAt(const Node &node) {
  const std::string &bytes = node.tree->file().bytes();
  const std::size_t end = std::min(bytes.find('\n', node.begin), bytes.rfind('\n'));
  const bool crlf = end != std::string::npos && end > 0 && bytes[end - 1] == '\r';
  const std::string_view start = textBefore(node);
  return (crlf ? "\r\n" : "\n") + std::string(start.substr(0, start.find_first_not_of(" \t")));
}

Patch &Patch::replace(const Node &in, std::size_t begin, std::size_t end, const std::string &text) {
  const Location from = in.tree->file().locationOf(begin), to = in.tree->file().locationOf(end);
  Edit edit{from.file, from.line, from.column, to.line, to.column, text};
  if (std::ranges::count(edits, edit) == 0)
    edits.push_back(std::move(edit));
  return *this;
}

Patch &Patch::replace(const Node &node, const std::string &text) {
  // A variable's name may be a label too, as in `(; x)`, or the whole of an interpolation.
  if (node.is(Name) && node.parent->is(Parameters) && roleOf(node) == Role::Read)
    return replace(node, node.begin, node.end, node.text() + "=" + text);
  if (node.is(Name) && node.parent->is(String))
    return replace(node, node.begin, node.end, "(" + text + ")");
  return replace(node, node.begin, node.end, text);
}

Patch &Patch::before(const Node &node, const std::string &text) {
  return replace(node, node.begin, node.begin, text);
}

Patch &Patch::after(const Node &node, const std::string &text) {
  return replace(node, node.end, node.end, text);
}

Patch &Patch::wrap(const Node &node, const std::string &open, const std::string &close) {
  return before(node, open).after(node, close);
}

Patch &Patch::statementBefore(const Node &statement, const std::string &text) {
  const bool ownLine = trimmed(textBefore(statement)).empty() && !isParenthesised(statement);
  return before(statement, text + (ownLine ? lineBreakAt(statement) : "; "));
}

Patch &Patch::statementAfter(const Node &statement, const std::string &text) {
  if (!endsLine(statement) || isParenthesised(statement))
    return after(statement, "; " + text);
  const std::size_t end = statement.end + textAfter(statement).size();
  return replace(statement, end, end, lineBreakAt(statement) + text);
}

Patch &Patch::removeStatement(const Node &statement) {
  if (!trimmed(textBefore(statement)).empty() || !trimmed(textAfter(statement)).empty())
    return replace(statement, "");
  const SourceFile &file = statement.tree->file();
  return replace(statement, file.offsetOf(statement.line(), 1),
                 file.offsetOf(statement.lastLine() + 1, 1), "");
}

Patch &Patch::addArgument(const Node &call, const std::string &text) {
  if (const Nodes arguments = argumentsOf(call); !arguments.empty())
    return after(*arguments.back(), ", " + text);
  const std::size_t inside = call[0].end + (call.is(DotCall) ? 2 : 1);
  return replace(call, inside, inside, call.size() > 1 && call[1].is(Keyword) ? text + ", " : text);
}

Patch &Patch::addTypeVariables(const Node &function, const std::string &variables) {
  const Node &signature = function[0];
  if (!signature.is(Where))
    return after(signature, " where {" + variables + "}");
  const Node &known = signature.last();
  return known.is(Braces) ? after(known.last(), ", " + variables)
                          : wrap(known, "{", ", " + variables + "}");
}

Patch &Patch::addImportLine(const Node &site, const std::string &line) {
  const Node &home = moduleOf(site);
  const Nodes imports = importsBefore(site);
  return imports.empty() ? statementBefore((home.is(Module) ? home.last() : home)[0], line)
                         : statementAfter(*imports.back(), line);
}

Patch &Patch::addImport(const Node &site, const std::string &module, const std::string &name) {
  for (const Node *statement : importsBefore(site))
    if (const Node &list = (*statement)[0]; list.is(ImportList) && list[0].text() == module)
      return after(list, ", " + name);
  return addImportLine(site, "using " + module + ": " + name);
}

std::string Patch::spell(const Program &program, const Node &site, const std::string &package,
                         const std::string &name) {
  // An included file shares the imports of whichever module includes it.
  const Nodes imports = moduleOf(site).is(Module)
                            ? importsOf(moduleOf(site))
                            : program.everywhere([&](const Node &node) {
                                return node.is(Using, Import) &&
                                       (node.tree != site.tree || !moduleOf(node).is(Module));
                              });
  bool packageBound = false;
  for (const Node *statement : imports) {
    if (statement->tree == site.tree && statement->begin > site.begin && !functionOf(site))
      continue;
    for (const Node *path : statement->all(ofKind(ImportPath))) {
      const bool whole = path->parent == statement && path->last().isName(package);
      if (path->last().isName(name) || (whole && statement->is(Using)))
        return name;
      packageBound |= whole;
    }
  }
  if (packageBound)
    return package + "." + name;
  addImport(site, package, name);
  return name;
}

std::vector<Fix> Patch::fix(std::string description, bool safe) const {
  std::vector<Edit> sorted = edits;
  std::ranges::stable_sort(sorted, {}, [](const Edit &edit) {
    return std::tie(edit.file, edit.line, edit.column, edit.endLine, edit.endColumn);
  });
  // Edits that touch become one, so that no consumer has to guess their order.
  Fix result{.description = std::move(description), .safe = safe};
  for (const Edit &edit : sorted) {
    Edit *last = result.edits.empty() || result.edits.back().file != edit.file
                     ? nullptr
                     : &result.edits.back();
    const auto start = std::tie(edit.line, edit.column);
    if (!last || std::tie(last->endLine, last->endColumn) < start)
      result.edits.push_back(edit);
    else if (std::tie(last->endLine, last->endColumn) == start)
      *last = {edit.file,    last->line,     last->column,
               edit.endLine, edit.endColumn, last->text + edit.text};
    else
      return {};
  }
  if (result.edits.empty())
    return {};
  return {std::move(result)};
}

} // namespace kernlens::syntax
