// Fixes for device code that prints, logs, or builds the text of an error.
#include "Remedies.h"

#include <ranges>

namespace kernlens::syntax {
namespace {

bool isLog(std::string_view callee) { return among(callee, {"@warn", "@info", "@error"}); }

bool isThrow(const Node &node) {
  return among(calleeName(node), {"@assert", "@cuassert", "error", "throw"});
}

/// The pieces that `string(a, b)` or `"a" * b` would join, which a device prints one by one.
void addPieces(const Node &text, Nodes &pieces) {
  const bool joins = calleeName(text) == "string" ||
                     (calleeName(text) == "*" && !select(text.children, ofKind(String)).empty());
  if (!joins)
    pieces.push_back(&text);
  else
    for (const Node *part : argumentsOf(text))
      addPieces(*part, pieces);
}

/// Whether the source of `code` can stand in a string that the device prints.
bool fitsInText(const Node &code) {
  return code.text().find_first_of("\"$\\%\n") == std::string::npos;
}

/// The arguments of a device macro that prints what the call prints, but for the line end.
std::vector<std::string> printedBy(const Node &call) {
  std::vector<std::string> texts;
  for (const Node *argument : argumentsOf(call)) {
    if (isLog(calleeName(call)) && !texts.empty()) {
      const Node &label = argument->is(Assign) ? (*argument)[0] : *argument;
      if (label.isName("maxlog"))
        continue;
      texts.push_back(fitsInText(label) ? "\", " + label.text() + " = \"" : "\", \"");
      texts.push_back((argument->is(Assign) ? argument->last() : *argument).text());
    } else if (!among(argument->name, {"stdout", "stderr"})) {
      Nodes pieces;
      addPieces(*argument, pieces);
      for (const Node *piece : pieces)
        texts.push_back(piece->text());
    }
  }
  return texts;
}

/// Whether the call has no option, and names no stream or format, that the device would pass over.
bool printsItsArguments(const Node &call, const Context &context) {
  const Nodes arguments = argumentsOf(call);
  if (calleeName(call) == "@printf") {
    // Printf converts an integer for `%f`, and C does not.
    const std::string format = arguments.empty() ? "" : arguments.front()->text();
    for (std::size_t at = format.find('%'); at != std::string::npos; at = format.find('%', at + 1))
      if (at = format.find_first_not_of("0123456789.+- ", at + 1);
          !contains("feg%", {&format[at], 1}))
        return false;
    return !arguments.empty() && arguments.front()->is(String) &&
           std::all_of(arguments.begin() + 1, arguments.end(), [&](const Node *value) {
             return among(typeOf(*value, context), {"Float32", "Float64"}) &&
                    runsOnlyAsJudged(*value, context);
           });
  }
  return (call.is(MacroCall) || context.program.callsLibrary(call, "print println")) &&
         std::ranges::all_of(call.all(ofKind(Call, Assign, Name)), [&](const Node *node) {
           if (node->is(Name))
             return node->name != "stderr";
           if (node->is(Assign))
             return isLog(calleeName(call)) && (*node)[0].name != "maxlog" &&
                    !(*node)[0].name.starts_with('_');
           return (node != &call && calleeName(*node) != "string") ||
                  (context.program.callsLibrary(*node, "print println string") &&
                   argumentsOf(*node).size() + 1 == node->size());
         });
}

/// Whether the device prints `piece` as the host does, but for the digits of a float. It has its
/// own way with Booleans and unsigned integers, and reads a `%` as C does.
bool printsAlike(const Node &piece, const Context &context) {
  if (piece.is(String))
    return std::ranges::all_of(piece.children,
                               [&](const Node *part) { return printsAlike(*part, context); });
  if (piece.is(Text))
    return std::ranges::none_of(std::array{"%", "\\x", "\\u", "\\0", "\\4"},
                                [&](const char *sign) { return contains(piece.text(), sign); });
  return piece.isName("stdout") ||
         (isSignedOrFloat(piece, context) && runsOnlyAsJudged(piece, context));
}

bool printsAllAlike(const Node &call, const Context &context) {
  Nodes pieces;
  for (const Node *argument : argumentsOf(call))
    addPieces(argument->is(Assign) ? argument->last() : *argument, pieces);
  return std::ranges::all_of(pieces,
                             [&](const Node *piece) { return printsAlike(*piece, context); });
}

Fixes printOnDevice(const Node &call, const Context &context) {
  const Vendor &vendor = context.vendor;
  const std::string callee = calleeName(call);
  const bool portable = insideMacro(call, {"@kernel"});
  // The vendors' macros throw on the host, and none of these heeds a logger.
  const bool safe =
      printsItsArguments(call, context) && (callee == "@printf" || printsAllAlike(call, context)) &&
      (callee != "@show" || fitsInText(call)) &&
      (!isLog(callee) ||
       (context.program.keepsDefaultLogger() &&
        std::ranges::all_of(call.children | std::views::drop(2),
                            [](const Node *each) { return fitsInText(*each); }))) &&
      ((portable && among(callee, {"print", "println"})) || runsOnlyOnDevice(call, context));
  Patch patch;
  // Renaming keeps the layout of a call that spans lines. C's `%d` and `%s` are not Printf's.
  if (among(callee, {"@show", "@printf"})) {
    const std::string format = call.size() > 1 && callee == "@printf" ? call[1].text() : "";
    const std::string_view macro = callee == "@show" ? vendor.show : vendor.printf;
    if (macro.empty() || contains(format, "%d") || contains(format, "%i") || contains(format, "%s"))
      return {};
    return patch.replace(call, call.begin, call[0].end, spellFor(patch, context, call, macro))
        .fix("print with " + ticked(macro), safe);
  }
  std::vector<std::string> arguments = printedBy(call);
  if (portable && callee != "print")
    arguments.emplace_back(R"("\n")");
  const std::string_view macro = portable            ? "@print"
                                 : callee == "print" ? vendor.print
                                                     : vendor.println;
  if (macro.empty())
    return {};
  const std::string name = portable
                               ? patch.spell(context.program, call, "KernelAbstractions", "@print")
                               : spellFor(patch, context, call, macro);
  return patch.replace(call, name + "(" + joined(arguments) + ")")
      .fix("print with " + ticked(macro), safe);
}

/// The inside of a string literal that says what `piece` says, with `code` in the place of values.
std::string constantText(const Node &piece) {
  if (piece.is(String)) {
    std::string text;
    for (const Node *part : piece.children)
      text += constantText(*part);
    return text;
  }
  if (piece.is(Text))
    return piece.text();
  const std::string code = unparenthesised(piece).text();
  return code.find_first_of("\"$\\\n") == std::string::npos ? ticked(code) : "…";
}

/// Whether the values in `piece` can go uncomputed.
bool isOnlyShown(const Node &piece, const Program &program) {
  if (!piece.is(String))
    return !mayHaveEffects(piece, program);
  return std::ranges::all_of(piece.children,
                             [&](const Node *part) { return isOnlyShown(*part, program); });
}

Fixes throwConstantText(const Node &call, const Context &context) {
  // The message is the assertion's second argument, all of `error`'s, or the exception's last.
  const Node &holder = calleeName(call) == "throw" && call.last().is(Call) ? call.last() : call;
  Nodes message = argumentsOf(holder);
  if (message.empty() || (holder.is(MacroCall) && message.size() < 2))
    return {};
  if (calleeName(holder) != "error")
    message = {message.back()};
  Nodes pieces;
  for (const Node *part : message)
    addPieces(*part, pieces);
  if (pieces.size() == 1 && !isInterpolated(*pieces[0]))
    return {};
  std::string text;
  bool safe = call.is(MacroCall) || context.program.callsLibrary(call, "error throw");
  for (const Node *piece : pieces) {
    text += constantText(*piece);
    safe &= isOnlyShown(*piece, context.program);
  }
  const std::string quote = message[0]->text().starts_with(R"(""")") ? R"(""")" : "\"";
  return Patch()
      .replace(call, message.front()->begin, message.back()->end, quote + text + quote)
      .fix("make the message constant", safe && runsOnlyOnDevice(call, context));
}

} // namespace

Fixes propose(const remedy::PrintOnDevice &remedy, const Context &context) {
  // The callee may be the `string` that an interpolation lowers to, inside any of these.
  const Nodes calls = context.program.near(remedy.call, [](const Node &node) {
    return isThrow(node) || isLog(calleeName(node)) ||
           among(calleeName(node), {"print", "println", "@show", "@printf"});
  });
  const Nodes named = select(calls, callOf(remedy.callee));
  for (const Node *call : named.empty() ? calls : named)
    if (Fixes fixes =
            isThrow(*call) ? throwConstantText(*call, context) : printOnDevice(*call, context);
        !fixes.empty())
      return fixes;
  return {};
}

} // namespace kernlens::syntax
