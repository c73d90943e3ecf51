// What one reason of an InvalidIRError shows by itself.
#pragma once

#include "LoggedError.h"
#include "Printed.h"

#include <span>

namespace kernlens::explain {

/// A fault that needs no other to explain it, and so is a root wherever it appears. Where one line
/// shows several, the earlier here accounts for the later.
enum class Fault {
  Global,
  StaticAssertion,
  TryCatch,
  Text,
  Bignum,
  HostCall,
  Allocation,
  Blas,
  UnsupportedType,
  /// The reason may follow from another.
  None,
};

Fault faultOf(const Reason &reason);

/// The frames inside the user's innermost one; all of them if there is none.
std::span<const Frame> libraryFrames(const Symptom &symptom);

/// What the user's innermost frame calls: the next frame in, or else the callee.
StringRef entryOf(const Symptom &symptom);

/// Whether one of the library frames is of one of the space-separated `functions`.
bool passesThrough(const Symptom &symptom, StringRef functions);

/// Whether the callee is one of the space-separated functions of the runtime, named without "jl_".
bool callsRuntime(const Symptom &symptom, StringRef functions);

/// Whether it lies in the code that builds a string.
bool buildsString(const Symptom &symptom);

/// Code that has no place of its own takes that of the kernel's first instruction, which most often
/// reads the thread's index. Nothing can go wrong in there, so such a trace says nothing.
bool isMisplaced(const Symptom &symptom);

/// Garbage-collector frames and the like, which any function that holds a boxed value needs.
bool isBookkeeping(const Symptom &symptom);

} // namespace kernlens::explain
