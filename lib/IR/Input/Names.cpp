#include "kernlens/Input/Names.h"

#include "Core/Support/Symbols.h"
#include "Traces.h"
#include "kernlens/Model/UserCode.h"
#include "kernlens/Support/Text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/Instruction.h>
#include <llvm/Support/Path.h>

namespace kernlens {
namespace {

using namespace llvm;

/// GPUCompiler writes Julia's types as C++ templates, and Nothing as void.
std::string juliaSpelling(StringRef type) {
  std::string spelling;
  const auto inWord = [](char c) { return isAlnum(c) || c == '_'; };
  while (!type.empty()) {
    const StringRef token = inWord(type.front()) ? type.take_while(inWord) : type.take_front();
    type = type.drop_front(token.size());
    if (token == "<" || token == ">")
      spelling += token == "<" ? '{' : '}';
    else if (token == "void")
      spelling += "Nothing";
    else
      spelling += isDigit(token.front()) ? token.rtrim("ul") : token;
  }
  return spelling;
}

StringRef withoutJuliaDecoration(StringRef name) {
  for (const StringRef prefix : {"julia_", "japi1_", "japi3_", "jfptr_", "j_", "j1_"}) {
    if (!name.consume_front(prefix))
      continue;
    const auto [stem, counter] = name.rsplit('_');
    const auto inCounter = [](char c) { return isDigit(c) || c == '.'; };
    return !counter.empty() && all_of(counter, inCounter) ? stem : name;
  }
  return name;
}

std::string pathOf(const DIScope &scope) {
  const StringRef file = scope.getFilename(), folder = scope.getDirectory();
  if (folder.empty() || folder == "." || file.empty() || sys::path::is_absolute(file))
    return file.str();
  return (folder.rtrim('/') + "/" + file).str();
}

/// Julia 1.10 calls an override of `f` "#f". A closure is "#3", and the body of a method with
/// keywords "#f#3".
StringRef sourceName(const DISubprogram &function) {
  // Julia ends the names of inlined functions with a semicolon.
  const StringRef name = function.getName().rtrim(';');
  const bool isOverride = name.size() > 1 && name.rfind('#') == 0 && !isDigit(name[1]);
  return name.drop_front(isOverride ? 1 : 0);
}

Frame frameIn(const DILocalScope &scope, unsigned line) {
  Frame frame{.function = sourceName(*scope.getSubprogram()).str(),
              .file = pathOf(scope),
              .line = static_cast<int>(line)};
  const bool systemHeader =
      contains(frame.file, "/lib/clang/") || frame.file.starts_with("/usr/include/");
  frame.user = isUserFile(frame.file) && !systemHeader;
  return frame;
}

/// Julia 1.12 names a parameter "x::Float32".
std::optional<std::vector<std::string>> namedArguments(const Function &function) {
  std::vector<std::string> arguments;
  for (const Argument &argument : function.args())
    if (argument.getName().contains("::"))
      arguments.push_back(argument.getName().str());
  return arguments.empty() ? std::nullopt : std::optional(std::move(arguments));
}

} // namespace

std::string functionName(const Function &function) {
  if (const DISubprogram *source = function.getSubprogram(); source && !source->getName().empty())
    return withoutJuliaDecoration(source->getName().rtrim(';')).str();
  if (const auto demangled = demangleFunction(function.getName().str()))
    return demangled->name;
  return withoutJuliaDecoration(function.getName()).str();
}

std::string KernelName::signature() const { return name + "(" + joined(parameters) + ")"; }

KernelName kernelName(const Function &kernel, bool julia) {
  KernelName result{.name = functionName(kernel)};
  if (const auto demangled = demangleFunction(kernel.getName().str())) {
    result.parameters =
        splitTypeList(julia ? juliaSpelling(demangled->parameters) : demangled->parameters);
    return result;
  }
  for (const Argument &argument : kernel.args()) {
    raw_string_ostream stream(result.parameters.emplace_back());
    if (const StringRef type = argument.getName().split("::").second; !type.empty())
      stream << type;
    else
      argument.getType()->print(stream, false, true);
  }
  return result;
}

std::vector<std::string> splitTypeList(std::string_view list) {
  std::vector<std::string> types;
  int depth = 0;
  std::size_t start = 0;
  for (std::size_t index = 0; index < list.size(); ++index) {
    depth +=
        int(StringRef("{<(").contains(list[index])) - int(StringRef("}>)").contains(list[index]));
    if (list[index] == ',' && depth == 0) {
      types.emplace_back(trimmed(list.substr(start, index - start)));
      start = index + 1;
    }
  }
  if (start < list.size())
    types.emplace_back(trimmed(list.substr(start)));
  return types;
}

Frame definitionFrame(const Function &function) {
  const DISubprogram *source = function.getSubprogram();
  Frame frame = source ? frameIn(*source, source->getLine()) : Frame();
  frame.function = functionName(function);
  frame.arguments = namedArguments(function);
  return frame;
}

std::vector<Frame> inlinedFrames(const DILocation &location) {
  std::vector<Frame> frames;
  for (const DILocation *at = &location; at; at = at->getInlinedAt())
    frames.push_back(frameIn(*at->getScope(), at->getLine()));
  frames.back().function = withoutJuliaDecoration(frames.back().function).str();
  return frames;
}

std::vector<Frame> inlinedFrames(const Instruction &instruction) {
  const Function &function = *instruction.getFunction();
  if (!instruction.getDebugLoc())
    return {definitionFrame(function)};
  std::vector<Frame> frames = inlinedFrames(*instruction.getDebugLoc());
  frames.back().arguments = namedArguments(function);
  return frames;
}

} // namespace kernlens
