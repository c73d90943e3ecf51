// From each remedy to edits. A remedy gives no fix where the source does not have the form that it
// expects, or where the edit looks harmful. A fix is safe only where the remedy's facts, and every
// use of what it changes, show that the code keeps its meaning.
#pragma once

#include "Core/Support/Vendors.h"
#include "Patch.h"
#include "kernlens/Model/Finding.h"
#include "kernlens/Support/Text.h"

namespace kernlens::syntax {

/// Alternatives, best first.
using Fixes = std::vector<Fix>;

inline Fixes operator+(Fixes first, const Fixes &second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// The same fixes, none of them safe unless `condition` holds.
inline Fixes safeOnlyIf(bool condition, Fixes fixes) {
  for (Fix &fix : fixes)
    fix.safe &= condition;
  return fixes;
}

inline Fixes movingData(Fixes fixes) {
  for (Fix &fix : fixes)
    fix.movesData = true;
  return fixes;
}

struct Context {
  const Program &program;
  const Diagnostic &diagnostic;
  /// Whose names the edits use.
  const Vendor &vendor;
  /// As in Finding.
  bool soleUse, published;
};

// Reach.cpp

bool isOnLaunchLine(const Node &node, const Diagnostic &diagnostic);
/// The mentions of a named function, with their module if one is written, but for its definitions.
Nodes usesOfFunction(const Node &function, const Program &program);
/// Whether `node` is evaluated once, whenever the statement around it runs.
bool runsWithItsStatement(const Node &node);
/// Whether the run that was checked must have come to `node`, given that it came to the end.
bool surelyRuns(const Node &node, const Program &program);
/// Whether a trial makes every one of `calls`, from each of their callers in turn, and with all the
/// types that they may get. The fault must show that one of them was made.
bool areAllTried(const Nodes &calls, const Context &context);
/// Whether the launch goes to a GPU whichever way the program goes.
bool launchesOnDevice(const Node &launch, const Program &program);
/// Whether the function around `node` runs nowhere but in kernels.
bool runsOnlyOnDevice(const Node &node, const Context &context);
/// Whether it runs only in the kernel that was judged, and so with the types that inference saw.
bool runsOnlyAsJudged(const Node &node, const Context &context);

// HostReach.cpp

struct HostUse {
  /// No kernel and no array operation can come to the code, and nothing awaits its error.
  bool alone;
  /// A function on the way is written or used as a kernel, so what is missing is its launch.
  bool meantAsKernel;
};
HostUse hostUseOf(const Nodes &nodes, const Context &context);

// Types.cpp

/// The type of an expression in the kernel that was judged, as Julia prints it; empty if unknown,
/// and "Float?" for a float of unknown width.
std::string typeOf(const Node &expression, const Context &context, int depth = 0);
bool isFloat(std::string_view type);
/// Whether `value` is computed from nothing but integers and, if one is given, floats of `type`.
bool isIntegerOr(std::string_view type, const Node &value, const Context &context, int depth = 0);
/// Whether `value` is a float, or a signed integer of 16 to 64 bits.
bool isSignedOrFloat(const Node &value, const Context &context, int depth = 0);
/// Whether it is the type of a kernel's array, such as `CuDeviceVector{Float32}`.
bool isDeviceType(std::string_view type);

// Origins.cpp

/// The expressions, one step back, that `value` takes its value from; none if it is an origin.
Nodes stepBack(const Node &value, const Program &program);
/// The expressions that `value` may come from, through variables and the user's functions. Where
/// the source does not tell, as for a loop's variable, the variable stands for itself.
Nodes originsOf(const Node &value, const Program &program);
/// Whether the variable has a value whenever `statement` starts.
bool isSetAt(const Node &variable, const Node &statement, const Program &program);
/// Whether `value`, if it is an array, is a new one, which nothing else refers to.
bool isNewArray(const Node &value, const Program &program);
/// The expression that made the array which `value` gives; null if that cannot be told.
const Node *makerOf(const Node &value, const Program &program, int depth = 0);
/// Whether `value` is a device array whichever way the program goes.
bool isDeviceArray(const Node &value, const Program &program);
/// The same, but an `Array` will do too.
bool isDenseArray(const Node &value, const Program &program);
/// Whether `value` is a vendor's back end of KernelAbstractions, whichever way the program goes.
bool isGpuBackEnd(const Node &value, const Program &program);
/// Whether a broadcast, `map` or reduction has a device array as an operand.
bool worksOnDevice(const Node &operation, const Program &program);

// Choices.cpp

/// Whether a branch or random data may give `value`, or anything that it is made of, another type.
bool mayChangeType(const Node &value, const Program &program);

// Extents.cpp

/// Whether `index` picks one element, and not a slice.
bool isSingle(const Node &index, const Program &program, int depth = 0);
/// Whether `value` is a collection that has an element, whatever the data.
bool isNeverEmpty(const Node &value, const Program &program);

// Uses.cpp

/// Whether the value of `use` is put into an array, and goes nowhere else.
bool isStored(const Node &use);
/// Whether `use` is indexed, for a value that is neither a view nor assigned to.
bool readsElement(const Node &use);
/// Whether the expression around `use` only reads the numbers in it.
bool onlyReads(const Node &use, const Program &program);
/// Whether `use` is an argument of a launch.
bool isLaunched(const Node &use);

/// Where else `allUses` may follow a value.
struct Passage {
  /// Into the user's structs, whose own uses must then pass too.
  bool intoFields = false;
  /// Judges a use of the function that returns it, other than a plain call.
  Predicate applied;
  /// Judges the declared type of a parameter that takes it, where the edit changes its own type.
  Predicate admits;
};

/// Whether every place that `value` comes to passes `test`. It is followed through variables, and
/// into and out of the user's functions, unless `test` passes it before that.
bool allUses(const Node &value, const Program &program, const Predicate &test,
             const Passage &passage = {});

// Effects.cpp

/// The nodes of `code`, and of the user's functions that it may run on the host.
Nodes reachedFrom(const Node &code, const Program &program);
/// Whether `code` only computes with numbers and single elements, prints, and adds to vectors, so
/// that nothing runs but what `reachedFrom` gives.
bool worksOnElements(const Node &code, const Program &program);
/// Whether each library function that `code` calls is known to have a method for device arrays.
bool hasNoFallback(const Node &code, const Program &program);
/// Whether `code` may print, or change anything but the local variables of a function in it.
bool mayHaveEffects(const Node &code, const Program &program);
/// An unknown macro may jump, or assign to a variable that it is not given.
bool hasOnlyKnownMacros(const Node &scope);
/// Whether `use` lies in an assertion which the trial makes with the data of every run, and which
/// does nothing but pass or fail.
bool isOnlyAsserted(const Node &use, const Program &program);

// HostInference.cpp

/// Whether a result of the host's may depend on which types are inferred at `sites`.
bool showsInference(const Nodes &sites, const Context &context);
/// The same, for the types of some fields of a struct.
bool showsFieldTypes(const Node &definition, const Nodes &fields, const Context &context);
/// The same, for the type of one global.
bool showsInferenceOf(const std::string &global, const Context &context);

// Literals.cpp

/// Matches the Float64 literals whose magnitude is that of `value`.
Predicate floatLiteral(const std::string &value);
/// Whether `value`, or what it is defined as, has a literal that would become 0 or Inf as a
/// Float32.
bool exceedsFloat32(const Node &value);
/// Whether every floating-point type holds the integer or Float64 literal exactly.
bool isExactLiteral(const Node &literal);
/// A decimal literal as a value of `type`.
std::string retyped(const Node &literal, const std::string &type);
/// Writes a Float64 literal as a Float32, unless it would become 0 or Inf.
bool narrowLiteral(Patch &patch, const Node &literal);

// Wording.cpp

/// Whether no macro rewrites or prints the text of the edits, and the user gives no meaning of
/// their own to a name that the edits bring in.
bool meansWhatItSays(const Fix &fix, const Program &program);

// GlobalFixes.cpp
Fixes propose(const remedy::MakeConst &remedy, const Context &context);
Fixes propose(const remedy::PassAsArgument &remedy, const Context &context);
// NameFixes.cpp
Fixes propose(const remedy::Rename &remedy, const Context &context);
Fixes propose(const remedy::Import &remedy, const Context &context);
Fixes propose(const remedy::AddParentheses &remedy, const Context &context);
Fixes propose(const remedy::TranslateLiteral &remedy, const Context &context);
// CallFixes.cpp
Fixes propose(const remedy::SpreadArguments &remedy, const Context &context);
Fixes propose(const remedy::ReplaceRemoved &remedy, const Context &context);
Fixes propose(const remedy::ReplaceCall &remedy, const Context &context);
// GuardFixes.cpp
Fixes propose(const remedy::TestDomain &remedy, const Context &context);
// ScalarFixes.cpp
Fixes propose(const remedy::AllowScalar &remedy, const Context &context);
/// Whether `array` stands where its elements are taken one at a time: indexed, or iterated.
bool isTakenApart(const Node &array);
// HostCopyFixes.cpp
/// Runs the loop or comprehension around the mention `array` on copies in the host's memory. The
/// fix is unsafe if it copies back.
Fixes copyToHost(const Node &array, const Context &context);
/// Copies to the host what the broadcast at `line` stores in a host array.
Fixes storeThroughHost(const Location &line, const Context &context);
// FunctionFixes.cpp
Fixes propose(const remedy::ReturnNothing &remedy, const Context &context);
Fixes propose(const remedy::WidenSignature &remedy, const Context &context);
// GeneratorFixes.cpp
Fixes propose(const remedy::DefineEarlier &remedy, const Context &context);
// LaunchFixes.cpp
Fixes propose(const remedy::MoveToDevice &remedy, const Context &context);
/// Whether a launch's options or the user's Adapt rules, which both run after its arguments, may
/// change anything.
bool optionsHaveEffects(const Node &launch, const Program &program);
/// Whether the kernel would see in a device copy of `array`, made among the arguments of `launch`,
/// all that it would see in the array. `isPassed` if one of those holds it already.
bool mayCopyAtLaunch(const Node &array, const Node &launch, bool isPassed, const Program &program);
// ValFixes.cpp
Fixes propose(const remedy::PassAsVal &remedy, const Context &context);
Fixes propose(const remedy::PassStringAsVal &remedy, const Context &context);
// SharedMemoryFixes.cpp
/// Makes dynamic the static shared array that `call` makes, if it has an element for each thread.
Fixes shareDynamically(const Node &call, const Context &context);
// StructFixes.cpp
Fixes propose(const remedy::PassByFields &remedy, const Context &context);
Fixes propose(const remedy::AddAdaptRule &remedy, const Context &context);
Fixes propose(const remedy::MakeImmutable &remedy, const Context &context);
Fixes propose(const remedy::TypeField &remedy, const Context &context);
// ClosureFixes.cpp
Fixes propose(const remedy::Unbox &remedy, const Context &context);
Fixes propose(const remedy::UncaptureType &remedy, const Context &context);
// ArrayFixes.cpp
Fixes propose(const remedy::JoinIndices &remedy, const Context &context);
Fixes propose(const remedy::SliceToView &remedy, const Context &context);
Fixes propose(const remedy::LiteralToTuple &remedy, const Context &context);
Fixes propose(const remedy::DropBroadcast &remedy, const Context &context);
// PrintFixes.cpp
Fixes propose(const remedy::PrintOnDevice &remedy, const Context &context);
// StabilityFixes.cpp
Fixes propose(const remedy::RetypeLiteral &remedy, const Context &context);
Fixes propose(const remedy::NarrowBranches &remedy, const Context &context);
Fixes propose(const remedy::PromoteTuple &remedy, const Context &context);
// PrecisionFixes.cpp
Fixes propose(const remedy::NarrowLiteral &remedy, const Context &context);
Fixes propose(const remedy::NarrowValues &remedy, const Context &context);
// IndexFixes.cpp
Fixes propose(const remedy::IntegerIndex &remedy, const Context &context);
// RaceFixes.cpp
Fixes propose(const remedy::AddBarrier &remedy, const Context &context);
Fixes propose(const remedy::MakeAtomic &remedy, const Context &context);
Fixes propose(const remedy::QualifyAtomic &remedy, const Context &context);
Fixes propose(const remedy::OrderMemory &remedy, const Context &context);

/// How to write one of the vendor's names at `site`. Imports it if that is needed.
std::string spellFor(Patch &patch, const Context &context, const Node &site, std::string_view name);

/// A variable's name as source has to write it.
std::string spellingOf(const std::string &name);

/// Rewrites an array literal as a tuple of the same elements, unless it is empty or has a splat.
void vectorToTuple(Patch &patch, const Node &literal);

/// `AbstractVector{T}` for `CuVector{T}` or `Vector{T}`, and so on; none for other types.
std::optional<std::string> abstractArrayType(const Node &type);

/// Whether a type parameter changes nothing for the users of a struct.
bool isPlainStruct(const Node &definition, const Context &context);

/// Gives each of these fields of a struct a type parameter of its own. False, with no edits, if
/// the struct's constructors would stop working.
bool parametrise(Patch &patch, const Program &program, const Node &definition, const Nodes &fields);

} // namespace kernlens::syntax
