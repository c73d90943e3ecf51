#include "Site.h"

#include "Core/Support/Vendors.h"
#include "kernlens/Support/JuliaText.h"
#include "kernlens/Support/Text.h"

namespace kernlens {
namespace {

/// The code between an array operation's kernel and the function that it applies.
bool isScaffolding(const JuliaMethod &method) {
  const std::string_view root = std::string_view(method.module).substr(0, method.module.find('.'));
  return method.module == "Base.Broadcast" || root.starts_with("Kernlens") ||
         vendorWith(&Vendor::package, root) ||
         among(root, {"CUDACore", "GPUArrays", "KernelAbstractions"});
}

/// Lowering turns a call with keywords or a splat into one that takes the function third.
bool isWrapped(const Statement &call) {
  return among(call.callee, {"kwcall", "_apply_iterate"}) && call.operands.size() > 2;
}

Fault newFault(RuleId rule, const std::string &subject, std::string message, Anchor anchor,
               std::optional<Location> location) {
  Fault fault;
  fault.key = keyOf(rule, location ? placeText(*location) : message);
  fault.diagnostic = under(
      rule, {.message = std::move(message), .location = std::move(location), .subject = subject});
  fault.anchor = std::move(anchor);
  return fault;
}

/// Inside an array operation, the names above the user's own closure or struct are the library's.
std::span<const ArgumentPart *const> namedLinks(const BadArgument &argument) {
  const std::vector<const ArgumentPart *> &chain = argument.chain;
  return {argument.position() ? chain.begin() : std::ranges::find_if(chain, &ArgumentPart::user),
          chain.end()};
}

/// "tariff.per_kg".
std::string pathOf(const BadArgument &argument) {
  const std::span<const ArgumentPart *const> links = namedLinks(argument);
  std::string path = argument.position() ? links.front()->name : "";
  for (std::size_t index = 1; index < links.size(); ++index) {
    const std::string &field = links[index]->name;
    const bool numbered = std::isdigit(static_cast<unsigned char>(field.front())) != 0;
    path += numbered ? "[" + field + "]" : (path.empty() ? "" : ".") + field;
  }
  return path;
}

std::vector<std::string> variablesAtLaunch(const BadArgument &argument) {
  std::vector<std::string> names = argument.hostVariables();
  std::erase_if(names, [&](const std::string &name) {
    return nameOnLine(argument.kernel->script, argument.kernel->launch(), {name}).empty();
  });
  return names;
}

} // namespace

bool Investigation::userKernel() const {
  return among(facts.origin, {"cuda", "kernelabstractions", "declared"});
}

std::vector<Frame> Investigation::trace(const Path &path) const {
  std::vector<Frame> frames;
  for (auto step = path.rbegin(); step != path.rend(); ++step) {
    const Statement &current = statement(*step);
    const Location &line = current.userLine ? *current.userLine : current.lines.front();
    Frame &entry = frames.emplace_back(frame(*step).at(line.line));
    entry.file = line.file;
    entry.user = current.userLine.has_value();
  }
  return frames;
}

Fault Investigation::fault(RuleId rule, const std::string &subject, std::string message,
                           Anchor anchor) const {
  std::optional<Location> location = launch();
  if (!location && facts.method)
    location = facts.method->location;
  Fault result = newFault(rule, subject, std::move(message), std::move(anchor), location);
  result.diagnostic.launch = launch();
  return result;
}

std::size_t Site::entry() const {
  for (std::size_t index = path.size(); index-- > 0;)
    if (kernel->statement(path[index]).userLine)
      return index;
  std::size_t index = 0;
  while (index + 1 < path.size() && isScaffolding(kernel->frame(path[index + 1]).method))
    ++index;
  return index;
}

const Statement *Site::find(const std::function<bool(const Statement &)> &test) const {
  for (std::size_t index = path.size(), top = entry(); index-- > top;)
    if (const Statement &statement = kernel->statement(path[index]); test(statement))
      return &statement;
  return nullptr;
}

Site Site::upTo(std::size_t index) const {
  return {kernel, Path(path.begin(), path.begin() + static_cast<std::ptrdiff_t>(index) + 1)};
}

std::optional<Location> Site::location() const {
  // A loop's later calls of `iterate` carry its last line, where there is nothing to see.
  const Statement &own = call();
  if (own.callee == "iterate" && own.operands.size() == 3 && own.userLine)
    for (const Statement &first : caller().statements)
      if (first.callee == "iterate" && first.operands.size() == 2 && first.userLine &&
          first.operands[1].kind == own.operands[1].kind &&
          first.operands[1].index == own.operands[1].index)
        return first.userLine;
  return own.userLine ? own.userLine : kernel->launch();
}

Fault Site::fault(RuleId rule, const std::string &subject, std::string message,
                  Anchor anchor) const {
  Fault result = newFault(rule, subject, std::move(message), std::move(anchor), location());
  result.diagnostic.trace = kernel->trace(path);
  result.diagnostic.launch = kernel->launch();
  return result;
}

Fault Site::faultAtCall(RuleId rule, const std::string &subject, std::string message) const {
  return fault(rule, subject, std::move(message), {Anchor::Kind::Call, calleeName(call())});
}

std::vector<std::string> BadArgument::fields() const {
  std::vector<std::string> names;
  for (const ArgumentPart *link : std::span(chain).subspan(1))
    names.push_back(link->name);
  return names;
}

std::optional<int> BadArgument::position() const {
  const int hidden = kernel->facts.origin == "kernelabstractions" ? 2 : 1;
  return kernel->userKernel() && index >= hidden ? std::optional(index - hidden) : std::nullopt;
}

std::string BadArgument::describe() const {
  const std::string path = pathOf(*this);
  if (position())
    return "argument " + (path.empty() ? std::to_string(*position() + 1) : ticked(path));
  std::vector<std::string> onLine;
  std::ranges::transform(variablesAtLaunch(*this), std::back_inserter(onLine), ticked);
  if (path.empty())
    return onLine.empty() ? "an operand" : joined(onLine, " or ");
  const bool renamed = onLine.size() == 1 && onLine.front() != ticked(path);
  const bool captured = namedLinks(*this).front()->kind == ArgumentPart::Kind::Closure;
  return (captured ? "the captured " : "the field ") + ticked(path) +
         (renamed ? " (" + onLine.front() + " on the host)" : "");
}

std::string BadArgument::name() const {
  if (std::string path = pathOf(*this); position() || !path.empty())
    return path;
  const std::vector<std::string> onLine = variablesAtLaunch(*this);
  return onLine.empty() ? "" : onLine.front();
}

std::vector<std::string> BadArgument::hostVariables() const {
  std::vector<std::string> names;
  for (const Variable &variable : kernel->script.variables())
    if (variable.type.identity == part().type.identity && !variable.name.empty() &&
        std::ranges::count(names, variable.name) == 0)
      names.push_back(variable.name);
  return names;
}

Fault BadArgument::fault(RuleId rule, const std::string &subject, std::string message) const {
  const Anchor anchor =
      position() ? Anchor{Anchor::Kind::LaunchArgument, "", *position()} : Anchor{};
  Fault result = kernel->fault(rule, subject, std::move(message), anchor);
  result.key += ":" + std::to_string(index);
  if (position())
    result.diagnostic.label = "::" + chain.front()->type.text;
  return result;
}

Fault BadArgument::faultNamingIt(RuleId rule, const std::string &subject,
                                 const std::string &predicate) const {
  Fault result = fault(rule, subject, describe() + predicate);
  if (position()) {
    result.argument = describe();
    result.argumentName = name();
    result.hostVariables = hostVariables();
  }
  return result;
}

std::string nameOf(const InferenceFrame &frame, const Operand &operand) {
  if (operand.kind == Operand::Kind::Literal)
    return "";
  if (operand.kind != Operand::Kind::Value)
    return operand.text;
  const Statement &source = frame.statements.at(operand.index);
  if (source.field)
    return source.field->owner == "Box" ? nameOf(frame, source.operands.at(1)) : source.field->name;
  return source.kind == Statement::Kind::Read ? nameOf(frame, source.operands.at(0)) : "";
}

std::string calleeName(const Statement &call) {
  return isWrapped(call) ? call.operands[2].type.constant.value_or(call.callee) : call.callee;
}

std::string callText(const Statement &call) {
  const bool keywords = call.callee == "kwcall";
  std::vector<std::string> types;
  for (const Operand &operand : std::span(call.operands).subspan(isWrapped(call) ? 3 : 1))
    types.push_back("::" + operand.type.text + (call.callee == "_apply_iterate" ? "..." : ""));
  const std::string name = calleeName(call);
  const bool callable =
      name.empty() || (!call.operands[0].type.constant && !call.operands[0].type.function);
  return (callable ? "(::" + call.operands[0].type.text + ")" : name) + "(" + joined(types) +
         (keywords ? "; …)" : ")");
}

std::string nameOnLine(Script &script, const std::optional<Location> &location,
                       const std::vector<std::string> &names) {
  const std::string line = location ? script.sourceLine(*location) : "";
  for (const std::string &name : names)
    for (auto at = line.find(name); at != std::string::npos && !name.empty();
         at = line.find(name, at + 1))
      if ((at == 0 || !isNameByte(line[at - 1])) &&
          !(isNameByte(name.back()) && isNameByte(line[at + name.size()])))
        return name;
  return "";
}

const Frame *calledByUser(const std::vector<Frame> &trace) {
  const auto user = std::ranges::find_if(trace, &Frame::user);
  return user == trace.end() || user == trace.begin() ? nullptr : &*std::prev(user);
}

// Not inline: the code that moves a Remedy takes seconds to compile.
void suggest(Fault &fault, Remedy remedy) { fault.remedies.push_back(std::move(remedy)); }

std::string keyOf(RuleId rule, const std::string &what) {
  return std::string(ruleOf(rule).id) + ":" + what;
}

std::string placeText(const Location &location) {
  return location.file + ":" + std::to_string(location.line);
}

std::optional<Location> userLocation(const std::vector<Frame> &trace) {
  const auto found =
      std::ranges::find_if(trace, [](const Frame &frame) { return frame.user && frame.line > 0; });
  return found == trace.end() ? std::nullopt : std::optional(Location{found->file, found->line});
}

} // namespace kernlens
