// Device code builds a string, prints or logs.
#include "Core/Support/Vendors.h"
#include "Matchers.h"

namespace kernlens::rules {
namespace {

using namespace explain;

constexpr RuleId self = RuleId::StringOrIo;

bool prints(const Statement &call) {
  return call.calleeModule.starts_with("Base") && vocabulary::writesOutput(calleeName(call));
}

bool makesString(const Statement &call) {
  const bool base = call.calleeModule.starts_with("Base") || call.calleeModule == "Core" ||
                    call.calleeModule == "Printf";
  if (call.kind != Statement::Kind::Call || !base || call.field)
    return false;
  const std::string name = calleeName(call);
  // `error("text")` compiles; with anything else it has to format its message.
  if (name == "error")
    return call.operands.size() != 2 || call.operands[1].type.known() != "String";
  const bool takesString = std::ranges::any_of(
      call.operands, [](const Operand &operand) { return operand.type.known() == "String"; });
  return vocabulary::makesString(name) ||
         (call.type.known() == "String" && !call.type.constant && name != "getindex") ||
         (takesString && among(name, {"parse", "tryparse", "Symbol"}));
}

/// The Base macro that the user's line expands, by the file that its statements come from. Not all
/// of a macro's statements carry that file, so the whole line counts.
std::string outputMacro(const Site &site) {
  const std::optional<Location> &line = site.call().userLine;
  for (const Statement &statement : site.caller().statements) {
    if (!line || statement.userLine != line || statement.lines.back() == *line)
      continue;
    const std::string &file = statement.lines.back().file;
    const auto named = [&](const std::vector<std::string> &macros) {
      const std::string found = nameOnLine(site.kernel->script, line, macros);
      return found.empty() ? macros.front() : found;
    };
    if (file.ends_with("logging.jl"))
      return named({"@info", "@warn", "@error", "@debug", "@logmsg"});
    if (file == "show.jl")
      return "@show";
    if (file == "timing.jl")
      return named({"@time", "@timev", "@elapsed"});
  }
  return "";
}

Fault outputFault(const Site &site, const std::string &name) {
  Fault fault = site.fault(
      self, name, ticked(name) + " writes through the host's I/O, which the GPU does not have",
      {Anchor::Kind::Call, name});
  suggest(fault, remedy::PrintOnDevice{site.location().value_or(Location{}), name});
  fault.advice = vendorNamed(site.kernel->facts.writtenFor).show.empty()
                     ? "print numbers and literal text with `@cuprintln`"
                     : "print numbers and literal text with `@cuprintln` or `@cushow`";
  return fault;
}

Fault stringFault(const Site &site) {
  const std::string name = calleeName(site.call());
  const std::string written = nameOnLine(site.kernel->script, site.location(),
                                         {"@printf", "@sprintf", "@assert", name, "error"});
  if (written == "@printf")
    return outputFault(site, written);
  const std::string what = written == name || written == "@sprintf" ? ticked(written)
                           : written.empty() ? "this interpolation (`string`)"
                                             : "the message of this " + ticked(written);
  Fault fault = site.faultAtCall(self, written.empty() ? "string" : written,
                                 what + " builds a String at run time, which the GPU cannot do");
  suggest(fault, remedy::PrintOnDevice{site.location().value_or(Location{}),
                                       written == "@assert" ? written : name});
  fault.advice = "use a literal message with no `$`, and print values with `@cuprintln`";
  return fault;
}

Match stringOrIo(const Site &site) {
  if (const std::string macro = outputMacro(site); !macro.empty())
    return outputFault(site, macro);
  const Operand *global = globalRead(site, Operand::Binding::Variable);
  if (global && among(global->text, {"stdout", "stderr"}) && !site.inLibrary()) {
    const std::string user =
        nameOnLine(site.kernel->script, site.location(), {"@printf", "println", "print"});
    return outputFault(site, user.empty() ? global->text : user);
  }
  if (prints(site.call()))
    return outputFault(site, calleeName(site.call()));
  return makesString(site.call()) ? Match(stringFault(site)) : std::nullopt;
}

Match stringOrIoInLibrary(const Site &site) {
  const auto handlesText = [](const Statement &statement) {
    return prints(statement) || makesString(statement) ||
           (statement.kind == Statement::Kind::Call && statement.operands.size() > 1 &&
            statement.operands[1].type.known() == "String" &&
            statement.type.precision != Precision::Never);
  };
  if (!site.find(handlesText))
    return std::nullopt;
  const std::string name = calleeName(site.call());
  Fault fault = site.faultAtCall(
      self, name, ticked(name) + " works with strings or I/O, which the GPU does not have");
  fault.advice = "do this on the host, and give the kernel numbers or an enum";
  return fault;
}

bool isText(const Symptom &symptom) {
  const std::span<const Frame> frames = libraryFrames(symptom);
  // The logging and printing macros leave a frame that is named only "macro expansion".
  if (!frames.empty() && isListed(fileName(frames.back()), "logging.jl Printf.jl coreio.jl"))
    return true;
  if (!frames.empty() && frames.back().function == "macro expansion" &&
      fileName(frames.back()) == "show.jl")
    return true;
  const StringRef entry = entryOf(symptom);
  // A log does not say whose function is called dynamically, and users choose these names too.
  const bool mayBeUsers = frames.empty() && isListed(entry, "write flush dump format");
  return !mayBeUsers && (vocabulary::writesOutput(entry) || vocabulary::makesString(entry));
}

std::optional<Proof> loggedReason(const Symptom &reason) {
  if (looksUpGlobal(reason) || !isText(reason))
    return std::nullopt;
  return Proof{
      .rank = self,
      .reading = {self, calledName(reason),
                  "device code builds a string, prints or logs" + through(reason),
                  "print with `@cuprintln`, and give errors and assertions constant messages"},
      .losesTypes = false,
      .dragsInRuntime = true};
}

} // namespace

template <>
Matchers matchersOf<self>() {
  return {.unconditional = stringOrIo,
          .heapValue = stringOrIo,
          .library = stringOrIoInLibrary,
          .namesWholeCall = true,
          .loggedReason = loggedReason};
}

} // namespace kernlens::rules
