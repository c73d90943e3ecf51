#include "WideValues.h"

#include "Core/Support/Format.h"
#include "Core/Support/Vendors.h"
#include "Core/Vocabulary/Vocabulary.h"
#include "Origins.h"
#include "kernlens/Support/Text.h"

#include <llvm/ADT/STLExtras.h>

namespace kernlens {
namespace {

using Kind = Anchor::Kind;

/// One way in which a wide value comes about.
struct Source {
  std::string subject;
  /// The start of the message.
  std::string statement;
  Anchor anchor;
  std::string advice;
  /// A conversion at `anchor` mends it.
  bool convertible = false;
};

std::string wideTypeOf(const JuliaType &type, std::string_view otherwise) {
  const std::string_view found = type.find(vocabulary::isWideNumber);
  return std::string(found.empty() ? otherwise : found);
}

std::string narrowed(std::string_view type) {
  return type == "Float64" ? "Float32" : type == "Int128" ? "Int64" : "UInt64";
}

std::string lackOf(const Investigation &kernel) {
  return kernel.facts.backend == "metal" ? ", which Metal does not have"
                                         : ", which this GPU does not have";
}

std::string oneOf(std::string_view type) {
  return formatted("{} {}", type.starts_with('I') ? "an" : "a", type);
}

Source fromArgument(const Site &origin, std::string_view wide) {
  const Investigation &kernel = *origin.kernel;
  const JuliaType &given = origin.operand.type;
  const std::string type = wideTypeOf(given, wide);
  if (!kernel.userKernel())
    return {type,
            formatted("this {} works on {} values", kernel.facts.origin, type),
            {Kind::Literal},
            formatted("give it {} arrays and numbers; `eltype(a)(0.1)` has the precision of `a`",
                      narrowed(type)),
            true};
  const int hidden = kernel.facts.origin == "kernelabstractions" ? 2 : 1,
            position = origin.operand.index - hidden;
  const std::string &name = origin.operand.text;
  const std::string what = position < 0 ? "a captured value" : "argument " + ticked(name);
  return {name, formatted("{} {} {}", what, given.is(type) ? "is" : "holds", oneOf(type)),
          position < 0 ? Anchor() : Anchor{Kind::LaunchArgument, "", position},
          formatted("convert it to {} on the host, before the launch", narrowed(type)),
          given.is(type) && position >= 0};
}

Source fromCall(const Site &origin, std::string_view wide) {
  const Statement &call = origin.call();
  const std::string type = wideTypeOf(call.type, wide), callee = calleeName(call);
  const Anchor anchor{Kind::Call, callee};
  const auto arguments =
      std::span(call.operands).subspan(std::min<std::size_t>(call.operands.size(), 1));
  if (!has(call.type, Trouble::Wide))
    return {callee, formatted("{} computes with {} values inside", ticked(callText(call)), type),
            anchor,
            formatted("write the operation out in {}, or compute it on the host", narrowed(type))};
  if (call.type.is("StepRangeLen"))
    return {"range",
            "a range of floats keeps its start and its step in Float64",
            {Kind::Call, ":"},
            "loop over integers, and compute `start + i * step`"};
  if (call.field && !call.field->name.empty())
    return {
        call.field->name,
        formatted("the field {} is {}", ticked(call.field->name), oneOf(type)),
        {Kind::Field, call.field->name},
        formatted("give the field a type parameter, and fill it with {}", oneOf(narrowed(type)))};
  for (const Operand &operand : arguments)
    if (const std::string name = nameOf(origin.caller(), operand);
        operand.type.is("Irrational") && !name.empty())
      return {name,
              formatted("{} becomes a Float64 here", ticked(name)),
              {Kind::Name, name},
              formatted("write {}", ticked("Float32(" + name + ")")),
              true};
  const auto isInteger = [](const Operand &operand) {
    return isListed(operand.type.known(), "Int… UInt… Bool");
  };
  if (call.type.is("Float64") && callee != "Float64" && !arguments.empty() &&
      std::ranges::all_of(arguments, isInteger))
    return {callee, formatted("{} on integers gives a Float64", ticked(callee)), anchor,
            "convert an operand first, as in `Float32(i) / n`",
            callee != "float" && callee != "factorial"};
  return {callee,
          formatted("{} gives {}", ticked(callee.empty() ? callText(call) : callee),
                    call.type.is(type) ? oneOf(type) : type + " values"),
          anchor, formatted("ask it for {}", narrowed(type))};
}

Source sourceOf(const Site &origin, std::string_view wide) {
  const Operand &value = origin.operand;
  if (origin.kind == Site::Kind::Argument)
    return fromArgument(origin, wide);
  if (origin.inLibrary() || !origin.call().userLine || !has(value.type, Trouble::Wide))
    return fromCall(origin, wide);
  const std::string type = wideTypeOf(value.type, wide);
  const bool isFloat = value.type.is("Float64");
  if (origin.kind == Site::Kind::Global)
    return {value.text,
            formatted("the constant {} {} {}", ticked(value.text),
                      value.type.is(type) ? "is" : "holds", oneOf(type)),
            {Kind::Name, value.text},
            formatted("convert it to {} where it is defined or used", narrowed(type)),
            isFloat};
  return {value.text,
          formatted("the literal {} is {}", ticked(value.text), oneOf(type)),
          {Kind::Literal, value.text},
          isFloat
              ? "write literals as `0.5f0`, or as `eltype(a)(0.5)` to follow the precision of `a`"
              : "keep to 64 bits",
          isFloat};
}

/// An expression for the precision of the data that the frame's function was given; empty if it has
/// none.
std::string precisionIn(const InferenceFrame &frame) {
  const auto isNarrow = [](std::string_view type) { return among(type, {"Float32", "Float16"}); };
  for (const Variable &argument :
       std::span(frame.variables).first(frame.argumentCount).subspan(1)) {
    const JuliaType &type = argument.type;
    if (argument.name.empty() || argument.name.starts_with("__") || type.find(+isNarrow).empty())
      continue;
    if (isNarrow(type.known()))
      return "float(typeof(" + argument.name + "))";
    if ((vendorOfDeviceArray(type.known()) || type.is("Const")) &&
        !llvm::is_contained(type.within, "Complex") && contains(type.text, "{Float"))
      return "float(eltype(" + argument.name + "))";
  }
  return "";
}

} // namespace

std::string WideValues::add(const Site &origin, std::string_view type) {
  Source source = sourceOf(origin, type);
  const bool atLaunch = origin.kind == Site::Kind::Argument;
  const std::string message = source.statement + lackOf(kernel);
  Fault fault = atLaunch
                    ? kernel.fault(RuleId::UnsupportedType, source.subject, message, source.anchor)
                    : origin.fault(RuleId::UnsupportedType, source.subject, message, source.anchor);
  fault.advice = std::move(source.advice);
  auto known = std::ranges::find(faults, fault.key, &Fault::key);
  if (known == faults.end()) {
    if (source.convertible && fault.diagnostic.location && (atLaunch || origin.call().userLine))
      suggest(fault, remedy::NarrowValues{.use = *fault.diagnostic.location,
                                          .type = atLaunch ? "" : precisionIn(origin.caller()),
                                          .onlyMetal = kernel.facts.origin == "cuda" &&
                                                       origin.entry() == 0});
    known = faults.insert(faults.end(), std::move(fault));
  } else if (known->diagnostic.message != message &&
             !llvm::is_contained(known->diagnostic.notes, "also, " + source.statement)) {
    known->diagnostic.notes.push_back("also, " + source.statement);
  }
  if (!source.convertible)
    known->remedies.clear();
  for (Remedy &remedy : known->remedies)
    std::get<remedy::NarrowValues>(remedy).sources.push_back(source.anchor);
  return known->key;
}

std::string WideValues::addUse(const Site &site) {
  const Site use = site.upTo(site.entry());
  std::vector<Site> origins = has(use.last().type, Trouble::Wide)
                                  ? originsOfValue(use, Trouble::Wide)
                                  : originsOfOperands(use, Trouble::Wide);
  if (origins.empty())
    origins.push_back(site);
  std::string first;
  for (const Site &origin : origins)
    if (std::string key = add(origin, site.symptom->callee == "double" ? "Float64" : "Int128");
        first.empty())
      first = std::move(key);
  return first;
}

void WideValues::addResult() {
  for (const Site &origin : originsOfResult(kernel, Trouble::Wide))
    add(origin, "Float64");
}

Fault wideArray(const Investigation &kernel, const JuliaType &element) {
  const std::string type = wideTypeOf(element, "Float64");
  const Vendor &vendor = vendorNamed(kernel.facts.backend);
  Fault fault =
      kernel.fault(RuleId::UnsupportedType, type,
                   formatted("this makes a device array of {} values{}", type, lackOf(kernel)));
  fault.advice = formatted("use {} elements", narrowed(type));
  if (type == "Float64")
    fault.advice += formatted("; `{}(x)` converts an array as it copies it", vendor.narrowing);
  return fault;
}

} // namespace kernlens
