// Users' baselines hold digests of these sentences, so they never change. The messages that they
// resemble are in Symptoms.cpp, and may.
#include "Sentences.h"

#include "Site.h"
#include "kernlens/Model/MissingOperations.h"
#include "kernlens/Support/Text.h"

namespace kernlens {
namespace {

std::string operationSentence(const Symptom &symptom) {
  if (symptom.reason != missingOperationReason)
    return symptom.reason + ": " + symptom.callee;
  if (symptom.callee == fastIntegerPower)
    return "the GPU has no `@fastmath` power with an integer exponent known only at run time";
  if (symptom.callee != wideDivision)
    return "the GPU has no instruction for the intrinsic " + ticked(symptom.callee);
  const Frame *called = calledByUser(symptom.trace);
  return (called ? ticked(called->function) : "this") +
         " divides 128-bit integers, for which the GPU has no instruction";
}

} // namespace

std::string sentenceFor(const Symptom &symptom) {
  const bool named = !symptom.callee.empty();
  const std::string callee = ticked(shortened(symptom.callee, 160));
  switch (symptom.kind) {
  case SymptomKind::DynamicCall:
    return (named ? "the call of " + callee : "this call") +
           " is dispatched at run time, which the GPU cannot do";
  case SymptomKind::RuntimeCall:
    return "this needs " + (named ? callee + " from " : "") +
           "the Julia runtime, which the GPU does not have";
  case SymptomKind::UnknownFunction:
    return (named ? callee : "a function") + " is called, but is not defined for the GPU";
  case SymptomKind::ExternalCall:
    return "this calls " + (named ? "the C function " + callee : "a C function") +
           " in a library of the host";
  case SymptomKind::LiteralPointer:
    return "this calls " + (named ? callee : "a function") +
           " through an address in the host's memory";
  case SymptomKind::HostAddress:
    return "this accesses " + (named ? callee + " in " : "") +
           "the host's memory, which the GPU cannot reach";
  case SymptomKind::GlobalAccess:
    return (named ? "the global " + callee : "a global") +
           " is looked up at run time, so it is undefined or not `const`";
  case SymptomKind::UnsupportedType:
    return "the target does not support " + (named ? callee : symptom.reason);
  case SymptomKind::ReturnsValue:
    return "the kernel returns a value, but it must return nothing";
  case SymptomKind::MissingOperation:
    return operationSentence(symptom);
  case SymptomKind::InvalidArgument:
  case SymptomKind::StaticAssertion:
    break;
  }
  return symptom.reason + (named ? ": " + callee : "");
}

std::string sentenceFor(const Hazard &hazard) {
  const bool named = !hazard.subject.empty();
  const std::string subject = ticked(hazard.subject);
  switch (hazard.kind) {
  case Hazard::Kind::Float64Arithmetic:
    return (named ? "the Float64 constant " + subject : "a Float64 value") +
           " turns Float32 arithmetic into Float64, which most GPUs do far more slowly";
  case Hazard::Kind::HeapAllocation:
    return (named ? "a " + subject : "a value") +
           " is allocated on the device heap, which is slow, small and never freed";
  case Hazard::Kind::Recursion:
    break;
  }
  return subject + " is recursive, and a GPU thread's stack is only about 1 KiB";
}

void knowBySentence(Fault &fault) {
  fault.diagnostic.subject = fault.sentence.empty() ? fault.diagnostic.message : fault.sentence;
}

Fault withFinalSubject(Fault fault, Script &script) {
  const std::optional<Location> &location = fault.diagnostic.location;
  if (!location || trimmed(script.sourceLine(*location)).empty())
    knowBySentence(fault);
  return fault;
}

} // namespace kernlens
