// What a rule concludes. Rules know lines and names but no syntax: the Fix library turns an Anchor
// into columns and a Remedy into edits.
#pragma once

#include "kernlens/Model/Diagnostic.h"

#include <variant>

namespace kernlens {

/// What to underline on, or in the expression that starts on, a diagnostic's line.
struct Anchor {
  enum class Kind {
    Statement,
    /// A read of the variable `name`, bare or qualified.
    Name,
    /// What lowers to a call of `name`: a call, an operator, a macro ("@warn"), indexing
    /// ("getindex", "setindex!"), an array literal ("vect"), a comprehension ("collect"), a dotted
    /// call ("materialize"), an interpolated string ("string").
    Call,
    /// An access to the field `name`.
    Field,
    /// An assignment to the variable `name`.
    Assignment,
    /// The signature of the function `name`.
    Definition,
    Splat,
    Try,
    /// The floating-point literal whose value is `name`.
    Literal,
    /// The launch's argument with the zero-based index `argument`.
    LaunchArgument,
  };
  Kind kind = Kind::Statement;
  std::string name;
  int argument = 0;
};

// Below, a location is a file and a line. Functions are located by their first line. A fact that is
// false by default is one that inference has shown, and that an edit needs in order to be safe.
namespace remedy {

struct MakeConst {
  std::string name;
};
/// Hands the global `name` from the launch down the diagnostic's trace, as a last argument.
struct PassAsArgument {
  std::string name;
  /// It is a CPU array, to be copied at the launch.
  bool hostArray = false;
  /// The kernel never writes to that array, and would take a tuple for it.
  bool onlyRead = false, tupleWillDo = false;
};
/// A misspelt variable, function or field.
struct Rename {
  Location use;
  std::string from, to;
  bool field = false;
  /// Nothing else can have been meant.
  bool certain = false;
};
struct Import {
  Location use;
  std::string name, module;
  /// No other module offers the name.
  bool certain = false;
};
/// A function that CUDA.jl no longer has, such as `pow`.
struct ReplaceRemoved {
  Location use;
  std::string name;
};
struct ReturnNothing {
  Location function;
};
struct MoveToDevice {
  Location launch;
  /// Zero-based; none for an array operation, where `fields` ends in the operand's position.
  std::optional<int> argument;
  /// From the argument down to the array.
  std::vector<std::string> fields;
  /// The kernel never writes to it.
  bool onlyRead = false;
  /// Its elements are device arrays, which no device array can hold.
  bool ofDeviceArrays = false;
};
struct AddAdaptRule {
  std::string type;
};
struct MakeImmutable {
  std::string type;
};
struct TypeField {
  std::string type, field;
  /// The type of what it holds; empty if unknown, or if a type parameter is needed.
  std::string concrete;
};
struct Unbox {
  Location closure;
  std::string variable;
  /// Every value that it is given has the type of its first.
  bool keepsType = false;
};
struct UncaptureType {
  Location closure;
  std::string variable;
};
struct SliceToView {
  Location slice;
  /// The kernel writes neither to the slice nor to its array.
  bool onlyRead = false;
  /// The positions of the launch's arguments that hold arrays.
  std::vector<int> arrays;
};
struct LiteralToTuple {
  Location literal;
  /// All that is done with the array gives the same for a tuple.
  bool tupleWillDo = false;
};
struct PrintOnDevice {
  Location call;
  std::string callee;
};
struct DropBroadcast {
  Location broadcast;
  /// Its operands are numbers, or tuples of one type.
  bool hasNoArrays = false;
};
/// Writes the integer literals that `variable` starts as (or, with no variable, that the function
/// returns) as values of `type`.
struct RetypeLiteral {
  Location function;
  std::string variable, type;
  /// Every other value already has that type.
  bool onlyLiteralsDiffer = false;
};
/// Writes the Float64 literal `value` as a Float32.
struct NarrowLiteral {
  Location use;
  std::string value;
};
/// Passes as a `Val` the kernel arguments that size the call of `callee`: "CuStaticSharedArray",
/// "@localmem", "ntuple", "Val".
struct PassAsVal {
  Location use;
  std::string callee;
};
/// Loosens the declared types of a method so that it takes arguments of these types.
struct WidenSignature {
  Location method;
  /// As Julia prints them: "Float32", "CuDeviceVector{Float32, 1}".
  std::vector<std::string> arguments;
  /// A library has a function of the same name, which the call may have been meant for.
  bool hidesAnother = false;
};
/// Computes a floating-point index as an integer.
struct IntegerIndex {
  Location use;
};
/// Gives one type to the numbers of the tuple `variable`.
struct PromoteTuple {
  Location use;
  std::string variable;
};
/// Writes a call in a form that compiles: "eachindex", "sum", "norm", "dot", "ccall" (of libm).
struct ReplaceCall {
  Location call;
  std::string callee;
};
/// Moves the definitions of `helper` above the generated function that calls it.
struct DefineEarlier {
  Location generated;
  std::string helper;
};
/// Puts a barrier between the statements on two lines of a kernel.
struct AddBarrier {
  Location first, second;
  /// KernelAbstractions defines the kernel.
  bool portable = false;
};
struct MakeAtomic {
  Location update;
  bool portable = false;
};
/// Makes Float64 values of a line narrow. A Literal with no name stands for each one.
struct NarrowValues {
  Location use;
  std::vector<Anchor> sources;
  /// An expression for the precision of the code's own data; empty if it has none.
  std::string type;
  /// Only a Metal kernel runs the code, so `Float32` will do.
  bool onlyMetal = false;
  /// The code is given arrays of integers, of which a Float64 holds far more than a Float32.
  bool onIntegerData = false;
};
/// Adds a flag to the barrier on a line.
struct OrderMemory {
  Location barrier;
  std::string flag;
};
/// Passes the elements of the array `variable` one by one, where a call of `callee` splats it.
struct SpreadArguments {
  Location call;
  std::string callee, variable;
};
/// Calls `function` where a field of the function itself is read, as in `threadIdx.x`.
struct AddParentheses {
  Location use;
  std::string function;
};
/// Writes C's `0.5f` or `1u`, which Julia reads as a product with `suffix`, as a Julia literal.
struct TranslateLiteral {
  Location use;
  std::string suffix;
};
/// Writes C's `m[i][j]` as `m[i, j]`, for the matrix `variable`.
struct JoinIndices {
  Location use;
  std::string variable;
};
/// Writes as Float32 the Float64 literals in what `variable` is given (or, with no variable, in
/// what the function returns), where all of the function's data is narrow.
struct NarrowBranches {
  Location function;
  std::string variable;
};
/// Adds an Adapt rule by which kernels get the fields of the mutable struct `type`.
struct PassByFields {
  std::string type;
};
/// Replaces Base's `@atomic` with the one for arrays.
struct QualifyAtomic {
  Location use;
  bool portable = false;
};
/// Passes as a `Val` the launch's zero-based `argument`, which is a String.
struct PassStringAsVal {
  Location launch;
  int argument = 0;
};
/// Writes as an `if` a `try` that only catches the domain error of one of Base's functions.
struct TestDomain {
  Location handler;
};
/// Permits the host's single accesses to elements of the device array `variable` on a line.
struct AllowScalar {
  Location use;
  std::string variable;
};

} // namespace remedy

using Remedy = std::variant<
    remedy::MakeConst, remedy::Rename, remedy::Import, remedy::ReplaceRemoved,
    remedy::ReturnNothing, remedy::MoveToDevice, remedy::AddAdaptRule, remedy::MakeImmutable,
    remedy::TypeField, remedy::Unbox, remedy::UncaptureType, remedy::SliceToView,
    remedy::LiteralToTuple, remedy::PrintOnDevice, remedy::DropBroadcast, remedy::RetypeLiteral,
    remedy::NarrowLiteral, remedy::PassAsVal, remedy::WidenSignature, remedy::IntegerIndex,
    remedy::PromoteTuple, remedy::ReplaceCall, remedy::DefineEarlier, remedy::PassAsArgument,
    remedy::AddBarrier, remedy::MakeAtomic, remedy::NarrowValues, remedy::OrderMemory,
    remedy::SpreadArguments, remedy::AddParentheses, remedy::QualifyAtomic,
    remedy::TranslateLiteral, remedy::JoinIndices, remedy::NarrowBranches, remedy::PassByFields,
    remedy::PassStringAsVal, remedy::TestDomain, remedy::AllowScalar>;

struct Finding {
  /// Its location has no column yet, and it has no fixes.
  Diagnostic diagnostic;
  Anchor anchor;
  /// Alternatives, best first. One that does not fit the source yields no edit.
  std::vector<Remedy> remedies;
  /// What to change, in words. It is the fix when no remedy yields an edit.
  std::string advice;
  /// How the message names a kernel's argument, and the host's variables that it may come from. If
  /// the anchor holds just one of them, the message names that too.
  std::string argument;
  std::vector<std::string> hostVariables;
  /// The name in `argument`, as in "tariff.per_kg"; empty if that has only a number.
  std::string argumentName;
  /// The back end whose package's names the edits use; empty for CUDA.jl's.
  std::string vendor;
  /// The remedies' facts hold for every kernel and every set of types that came to this code.
  bool soleUse = false;
  /// It lies in a package, whose callers are not known.
  bool published = false;
};

} // namespace kernlens
