// No method takes the arguments of a call, or of the launch.
#include "Core/Support/Format.h"
#include "Matchers.h"
#include "kernlens/Model/UserCode.h"

namespace kernlens::rules {
namespace {

using namespace explain;

constexpr RuleId self = RuleId::NoMethod;

void listCandidates(Fault &fault, const std::string &name,
                    const std::vector<JuliaMethod> &candidates) {
  if (candidates.empty()) {
    fault.advice = ticked(name) + " has no methods, so it cannot be called";
    return;
  }
  fault.diagnostic.notes.push_back((candidates.size() == 1 ? "the closest is" : "the closest are") +
                                   methodList(candidates));
  fault.advice = candidates.front().user
                     ? "make the arguments and " + ticked(candidates.front().signature) + " agree"
                     : "call " + ticked(name) + " with arguments that one of its methods takes";
}

std::vector<std::string> typesOf(std::span<const Operand> operands) {
  std::vector<std::string> types;
  for (const Operand &operand : operands)
    types.push_back(operand.type.text);
  return types;
}

/// The method exists, and Base's `kwerr` throws for a keyword that it does not take.
Match unknownKeyword(const Site &site) {
  for (std::size_t index = site.path.size(); index-- > 1;) {
    if (site.kernel->statement(site.path[index]).callee != "kwerr")
      continue;
    const Site call = site.upTo(index - 1);
    const std::string name = calleeName(call.last());
    Fault fault = call.faultAtCall(
        self, name, ticked(name) + " does not take the keyword arguments of this call");
    fault.diagnostic.notes.push_back("it was given " + call.last().operands.at(1).type.text);
    fault.advice = "use the keywords that " + ticked(name) + " declares at " +
                   placeText(site.kernel->frame(site.path[index]).method.location);
    return fault;
  }
  return std::nullopt;
}

/// From Julia 1.12, Base's `@atomic` takes an element too, but only of an `AtomicMemory`.
Match basesAtomic(const Site &site) {
  if (!isListed(site.last().callee, "modifyindex_atomic! setindex_atomic! getindex_atomic"))
    return std::nullopt;
  const bool portable = site.kernel->facts.origin == "kernelabstractions";
  const std::string macro = portable ? "KernelAbstractions.@atomic" : "CUDA.@atomic";
  Fault fault = site.fault(
      self, "@atomic",
      "this `@atomic` is Base's, which has no method for a device array; the one for kernels is " +
          ticked(macro),
      {Anchor::Kind::Call, "@atomic"});
  suggest(fault, remedy::QualifyAtomic{site.location().value_or(Location{}), portable});
  fault.advice = "write " + ticked(macro);
  return fault;
}

/// The name of the `m` in `m[i][j] = x`, if it is a matrix of numbers.
std::string matrixIndexedTwice(const Site &site) {
  const Statement &store = site.last();
  if (store.callee != "setindex!" || store.operands.size() != 4 ||
      store.operands[1].kind != Operand::Kind::Value)
    return "";
  const Statement &load = site.lastFrame().statements[store.operands[1].index];
  const bool isElement = load.callee == "getindex" && load.operands.size() == 3 &&
                         contains(load.operands[1].type.text, "DeviceMatrix{") &&
                         isListed(load.type.known(), "Float… Int… UInt… Bool Complex");
  return isElement ? nameOf(site.lastFrame(), load.operands[1]) : "";
}

Match resizedArray(const Site &site) {
  const Statement &call = site.last();
  if (!isListed(
          call.callee,
          "resize! sizehint! push! pushfirst! append! pop! popfirst! deleteat! insert! empty!") ||
      call.operands.size() < 2 || !contains(call.operands[1].type.name, "Device"))
    return std::nullopt;
  Fault fault =
      site.faultAtCall(self, callText(call),
                       ticked(calleeName(site.call())) +
                           " changes the length of a device array, which a kernel cannot do");
  fault.advice = "allocate room for all on the host, and take each place from an atomic counter; "
                 "or fill a mask, and call `findall` on it";
  return fault;
}

Match noMethod(const Site &site) {
  if (Match fault = unknownKeyword(site))
    return fault;
  if (Match fault = basesAtomic(site))
    return fault;
  const Statement &call = site.last();
  if (!call.noMethod || site.kind != Site::Kind::Statement)
    return std::nullopt;
  if (Match fault = resizedArray(site))
    return fault;
  Fault fault = site.faultAtCall(self, callText(call),
                                 "no method matches " + ticked(callText(call)) + insideCall(site));
  const std::string called = nameOf(site.lastFrame(), call.operands.at(0));
  if (call.methods.empty() && !called.empty() && !site.inLibrary()) {
    fault.diagnostic.subject = called;
    fault.diagnostic.message = ticked(called) + " is called, but it is a " +
                               call.operands[0].type.text + ", not a function";
  }
  listCandidates(fault, call.methods.empty() ? called : calleeName(call), call.methods);
  if (const std::string matrix = matrixIndexedTwice(site); !matrix.empty()) {
    fault.advice = "write " + ticked(matrix + "[i, j]") +
                   ": with one index, a matrix gives an element and not a row";
    suggest(fault, remedy::JoinIndices{site.location().value_or(Location{}), matrix});
  }
  if (call.callee == "convert" && call.operands.size() == 3)
    fault.advice = "a " + call.operands[2].type.text + " cannot be stored as a " +
                   call.operands[1].type.constant.value_or("value of that type") +
                   "; store a value of the right type";
  if (isListed(call.callee, "atomic_add! atomic_sub! atomic_min! atomic_max! atomic_and! "
                            "atomic_or! atomic_xor! atomic_xchg!") &&
      call.operands.size() == 3 && call.operands[1].type.is("LLVMPtr") &&
      isListed(call.operands[2].type.known(), "Float… Int… UInt… Bool"))
    suggest(fault, remedy::ReplaceCall{site.location().value_or(Location{}), call.callee});
  if (!call.methods.empty() && call.methods.front().user && calleeName(call) == call.callee) {
    const JuliaMethod &closest = call.methods.front();
    // A name that Base exports has no provider.
    const NameFacts name = site.kernel->script.lookUp(closest.module, call.callee);
    suggest(fault,
            remedy::WidenSignature{closest.location, typesOf(std::span(call.operands).subspan(1)),
                                   name.providers.size() != 1});
    fault.key = keyOf(self, callText(call));
  }
  return fault;
}

Match noKernelMethod(const Investigation &kernel) {
  const KernelFacts &facts = kernel.facts;
  if (facts.method)
    return std::nullopt;
  Fault fault =
      kernel.fault(self, facts.signature, "no method matches the launch " + ticked(facts.signature),
                   {Anchor::Kind::Call, facts.name});
  listCandidates(fault, facts.name, facts.candidates);
  if (facts.candidates.empty())
    return fault;
  const JuliaMethod &closest = facts.candidates.front();
  if (std::ranges::any_of(closest.declaredTypes, vocabulary::isGpuArray))
    fault.advice = "a kernel receives a CuArray as a CuDeviceArray; declare that, or "
                   "AbstractArray, or no type";
  std::vector<std::string> types;
  for (const KernelArgument &argument :
       std::span(facts.arguments).subspan(facts.origin == "kernelabstractions" ? 2 : 1))
    types.push_back(argument.type.text);
  suggest(fault, remedy::WidenSignature{closest.location, std::move(types)});
  return fault;
}

std::optional<Loss> lostResult(const Statement &statement, const std::string & /*target*/) {
  if (!statement.noMethod)
    return std::nullopt;
  return Loss{"no method of " + ticked(statement.callee) + " takes these arguments",
              statement.callee};
}

/// Through GPUCompiler 0.17.
LogMatch loggedRefusal(const LoggedRefusal &refusal) {
  if (!refusal.message.starts_with("no method found") &&
      !refusal.message.starts_with("no unique matching"))
    return std::nullopt;
  return Reading{self, refusal.name,
                 formatted("no single method of {} matches the launch", refusal.kernel),
                 "compare its signature with the arguments, which arrive as device arrays"};
}

LogMatch loggedError(const LoggedError &error) {
  if (error.kind != ErrorKind::MethodError)
    return std::nullopt;
  StringRef text = after(error.headline, "MethodError: ");
  const bool missing = text.consume_front("no method matching ");
  text.consume_front("invoke "); // Julia 1.12
  const explain::Call call = splitCall(text);
  const StringRef name = plainName(call.function);
  // The compiler's own slips pass through those frames too, further out.
  const bool launched = !error.hostTrace.empty() &&
                        packageOf(error.hostTrace.front().file) == "GPUCompiler" &&
                        isListed(plainName(error.hostTrace.front().function),
                                 "methodinstance… generic_methodinstance macro… get_world…") &&
                        !isBaseFunction(name) && !passesThroughPackage(error, "Enzyme");
  const bool onDeviceArrays = std::ranges::any_of(splitList(call.arguments), [](StringRef type) {
    return !type.starts_with("::Type{") && saysAny(type, "DeviceArray|DeviceVector|DeviceMatrix");
  });
  // Adapt gives device arrays to constructors, on the host, and nobody launches Base's functions.
  const bool mayBeLaunch = error.hostTrace.empty() && !name.empty() && !isBaseFunction(name) &&
                           (name.front() < 'A' || name.front() > 'Z');
  // No kernel is given the compiler's own objects.
  if ((!launched && !(onDeviceArrays && mayBeLaunch)) ||
      (!missing && contains(text, "Cannot `convert`")) ||
      saysAny(call.arguments, "GPUCompiler.|LLVM.|Core.Compiler."))
    return std::nullopt;
  return Reading{
      self, functionName(call.function),
      formatted("{} of {} matches the launch with {}",
                missing ? "no method" : "more than one method", describedFunction(call.function),
                counted(splitList(call.arguments).size(), "argument")),
      formatted("compare its signature with what the GPU receives: {}", cited(call.arguments))};
}

} // namespace

template <>
Matchers matchersOf<self>() {
  return {.thrower = noMethod,
          .statement = noMethod,
          .launch = noKernelMethod,
          .lostResult = lostResult,
          .loggedRefusal = loggedRefusal,
          .loggedError = loggedError};
}

} // namespace kernlens::rules
