#include "Externals.h"

#include "Core/Support/Symbols.h"
#include "Core/Support/Words.h"
#include "Core/Targets/Targets.h"
#include "IR/Lower/Execution.h"
#include "kernlens/Lower/LoadedModule.h"

#include <llvm/ADT/StringRef.h>

namespace kernlens::check {
namespace {

using llvm::StringRef;

constexpr StringRef math =
    "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh cospi erf erfc exp exp10 "
    "exp2 expm1 fabs fdim floor fma fmax fmin fmod frexp hypot ilogb ldexp lgamma llrint llround "
    "log log10 log1p log2 logb lrint lround modf nan nearbyint nextafter pow remainder remquo rint "
    "round rsqrt scalbn sin sincos sinh sinpi sqrt tan tanh tgamma trunc";

constexpr StringRef openMp =
    "__kmpc_… omp_… ompx_… llvm_omp_… __llvm_omp_… __assert_fail printf puts putchar fprintf "
    "malloc calloc realloc free abort abs labs llabs memcpy memmove memset memcmp strlen strcmp "
    "__mulsc3 __muldc3 __divsc3 __divdc3";

/// Beside the math functions; from the OpenCL C 3.0 specification, section 6.15.
constexpr StringRef openCl =
    "get_… barrier mem_fence read_mem_fence write_mem_fence work_group_… sub_group_… atomic_… "
    "atom_… async_work_group_… wait_group_events prefetch printf convert_… vload… vstore… native_… "
    "half_… read_image… write_image… acospi asinpi atanpi atan2pi tanpi fract lgamma_r mad maxmag "
    "minmag pown powr rootn abs abs_diff add_sat sub_sat hadd rhadd clamp clz ctz mad_hi mad_sat "
    "mad24 mul24 mul_hi max min popcount rotate upsample degrees radians mix step smoothstep sign "
    "cross dot distance length normalize fast_… isequal isnotequal isgreater… isless… isfinite "
    "isinf isnan isnormal isordered isunordered signbit any all bitselect select shuffle shuffle2";

/// OpenCL's built-ins are overloaded, so they are mangled: "_Z4sqrtf".
bool isOpenClBuiltIn(StringRef symbol) {
  const std::optional<Demangled> function = demangleFunction(symbol.str());
  return symbol.contains("__spirv_") ||
         isListed(function ? function->name : symbol.str(), openCl) ||
         (function && isListed(function->name, math));
}

bool isKnownTo(Target target, StringRef symbol) {
  const TargetFacts &facts = factsOf(target);
  return isListed(symbol, facts.externals) || (facts.openCl && isOpenClBuiltIn(symbol));
}

} // namespace

bool isLegalExternal(std::string_view symbol, const Environment &environment) {
  const StringRef name = symbol;
  if (name.starts_with("llvm."))
    return !name.starts_with("llvm.julia.");
  if (symbol == throwFunction || symbol == describeExceptionFunction ||
      symbol == randomSeedFunction || symbol.starts_with(lanePrefix))
    return true;
  if (environment.linked && name.starts_with("__nv_"))
    return false;
  if (environment.openMp && (isListed(name, openMp) || isListed(name, math) ||
                             (name.ends_with("f") && isListed(name.drop_back(), math))))
    return true;
  return isKnownTo(environment.target, name) ||
         (environment.ported && isKnownTo(Target::Ptx, name));
}

} // namespace kernlens::check
