#include "Evidence.h"

#include "Verdict.h"
#include "kernlens/Support/Text.h"

#include <algorithm>

namespace kernlens::explain {
namespace {

StringRef fileName(const Frame &frame) {
  const std::string_view file = frame.file;
  return file.substr(file.find_last_of("/\\") + 1);
}

bool passesThroughFile(const Symptom &symptom, StringRef files) {
  return std::ranges::any_of(libraryFrames(symptom),
                             [&](const Frame &frame) { return isOneOf(fileName(frame), files); });
}

/// The name of a function of the runtime without its prefix, which is "ijl_" since Julia 1.8; empty
/// for any other function.
StringRef runtimeName(StringRef callee) {
  return callee.consume_front("ijl_") || callee.consume_front("jl_") ||
                 callee.consume_front("julia.")
             ? callee
             : StringRef();
}

bool isText(const Symptom &symptom) {
  const std::span<const Frame> frames = libraryFrames(symptom);
  // The logging and printing macros leave a frame that is named only "macro expansion".
  if (!frames.empty() && isOneOf(fileName(frames.back()), "logging.jl Printf.jl coreio.jl"))
    return true;
  if (!frames.empty() && frames.back().function == "macro expansion" &&
      fileName(frames.back()) == "show.jl")
    return true;
  return isOneOf(entryOf(symptom), "string print println printstyled print_to_string show display "
                                   "repr sprint join lpad rpad");
}

bool isBignum(const Symptom &symptom) {
  const StringRef callee = symptom.callee;
  return !buildsString(symptom) &&
         (callee.starts_with("mpfr_") || callee.starts_with("__gmp") ||
          isOneOf(callee, "big BigFloat BigInt") || passesThroughFile(symptom, "mpfr.jl gmp.jl"));
}

bool isHostCall(const Symptom &symptom) {
  if (symptom.kind != SymptomKind::LiteralPointer && symptom.kind != SymptomKind::ExternalCall)
    return false;
  if (!symptom.trace.empty() && symptom.trace.front().user && runtimeName(symptom.callee).empty())
    return true;
  // Base reaches the C library for chores too, so a call from there proves nothing by itself.
  return callsRuntime(symptom, "clock_now hrtime gettimeofday") ||
         isOneOf(entryOf(symptom), "time time_ns sleep systemsleep getpid") ||
         (!symptom.trace.empty() && contains(symptom.trace.front().file, "SpecialFunctions"));
}

bool isAllocation(const Symptom &symptom) {
  const StringRef name = runtimeName(symptom.callee);
  const bool allocates = name.starts_with("alloc_array") || name.starts_with("array_grow") ||
                         name.starts_with("alloc_genericmemory") ||
                         isOneOf(name, "new_array array_copy genericmemory_copy");
  // `ntuple` collects into an array only because its length is not known.
  return allocates && !buildsString(symptom) && !passesThrough(symptom, "_ntuple Tuple _totuple");
}

} // namespace

std::span<const Frame> libraryFrames(const Symptom &symptom) {
  return {symptom.trace.begin(), std::ranges::find_if(symptom.trace, &Frame::user)};
}

StringRef entryOf(const Symptom &symptom) {
  const std::span<const Frame> frames = libraryFrames(symptom);
  return frames.empty() ? StringRef(symptom.callee) : plainName(frames.back().function);
}

bool passesThrough(const Symptom &symptom, StringRef functions) {
  return std::ranges::any_of(libraryFrames(symptom), [&](const Frame &frame) {
    return isOneOf(plainName(frame.function), functions);
  });
}

bool callsRuntime(const Symptom &symptom, StringRef functions) {
  return isOneOf(runtimeName(symptom.callee), functions);
}

bool buildsString(const Symptom &symptom) {
  return isOneOf(symptom.callee, "print_to_string sprint string") ||
         std::ranges::any_of(libraryFrames(symptom), [](const Frame &frame) {
           return contains(frame.file, "strings/") || contains(frame.file, "strings\\") ||
                  frame.file.ends_with("iobuffer.jl");
         });
}

bool isMisplaced(const Symptom &symptom) { return passesThrough(symptom, "_index"); }

bool isBookkeeping(const Symptom &symptom) {
  return (symptom.kind == SymptomKind::ExternalCall && symptom.trace.empty()) ||
         callsRuntime(symptom, "new_gc_frame push_gc_frame pop_gc_frame get_gc_frame_slot "
                               "get_pgcstack get_pgcstack_or_new ptls_states safepoint "
                               "queue_gc_root gc_queue_root gc_alloc_bytes write_barrier");
}

Fault faultOf(const Reason &reason) {
  const Symptom &symptom = reason.symptom;
  if (symptom.kind == SymptomKind::StaticAssertion)
    return Fault::StaticAssertion;
  if (symptom.kind == SymptomKind::UnsupportedType)
    return Fault::UnsupportedType;
  if (isBookkeeping(symptom))
    return Fault::None;
  const bool direct = libraryFrames(symptom).empty();
  if (symptom.kind == SymptomKind::GlobalAccess && (direct || entryOf(symptom) == "getproperty"))
    return Fault::Global;
  if (direct && callsRuntime(symptom, "except_enter enter_handler excstack_state pop_handler "
                                      "pop_handler_noexcept restore_excstack"))
    return Fault::TryCatch;
  if (isText(symptom))
    return Fault::Text;
  if (isBignum(symptom))
    return Fault::Bignum;
  if (isHostCall(symptom))
    return Fault::HostCall;
  if (isAllocation(symptom))
    return Fault::Allocation;
  return passesThroughFile(symptom, "blas.jl lapack.jl") ? Fault::Blas : Fault::None;
}

} // namespace kernlens::explain
