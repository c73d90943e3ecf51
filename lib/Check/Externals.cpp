#include "Externals.h"

#include "kernlens/Lower/LoadedModule.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace kernlens::check {
namespace {

using llvm::StringRef;

/// Each list is of names separated by spaces; a final * stands for any ending.
bool isListed(StringRef name, StringRef list) {
  return llvm::any_of(llvm::split(list, ' '), [&](StringRef entry) {
    return entry.consume_back("*") ? name.starts_with(entry) : name == entry;
  });
}

/// The driver's system calls, libdevice, and the device runtime for dynamic parallelism.
constexpr StringRef ptx = "vprintf __assertfail malloc free __nvvm_reflect* __nv_* cuda* __cuda*";
/// ROCm's device libraries.
constexpr StringRef gcn = "__ocml_* __ockl_* __oclc_* __printf_alloc";
constexpr StringRef metal = "air.* metal_os_log*";

constexpr StringRef math =
    "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh cospi erf erfc exp exp10 "
    "exp2 expm1 fabs fdim floor fma fmax fmin fmod frexp hypot ilogb ldexp lgamma llrint llround "
    "log log10 log1p log2 logb lrint lround modf nan nearbyint nextafter pow remainder remquo rint "
    "round rsqrt scalbn sin sincos sinh sinpi sqrt tan tanh tgamma trunc";

constexpr StringRef openMp =
    "__kmpc_* omp_* ompx_* llvm_omp_* __llvm_omp_* __assert_fail printf puts putchar fprintf "
    "malloc calloc realloc free abort abs labs llabs memcpy memmove memset memcmp strlen strcmp "
    "__mulsc3 __muldc3 __divsc3 __divdc3";

/// Beside the math functions; from the OpenCL C 3.0 specification, section 6.15.
constexpr StringRef openCl =
    "get_* barrier mem_fence read_mem_fence write_mem_fence work_group_* sub_group_* atomic_* "
    "atom_* async_work_group_* wait_group_events prefetch printf convert_* vload* vstore* native_* "
    "half_* read_image* write_image* acospi asinpi atanpi atan2pi tanpi fract lgamma_r mad maxmag "
    "minmag pown powr rootn abs abs_diff add_sat sub_sat hadd rhadd clamp clz ctz mad_hi mad_sat "
    "mad24 mul24 mul_hi max min popcount rotate upsample degrees radians mix step smoothstep sign "
    "cross dot distance length normalize fast_* isequal isnotequal isgreater* isless* isfinite "
    "isinf isnan isnormal isordered isunordered signbit any all bitselect select shuffle shuffle2";

/// OpenCL's built-ins are overloaded, so they are mangled: "sqrt" for "_Z4sqrtf".
StringRef unmangled(StringRef symbol) {
  StringRef rest = symbol;
  unsigned length = 0;
  return rest.consume_front("_Z") && !rest.consumeInteger(10, length) ? rest.take_front(length)
                                                                      : symbol;
}

bool isKnownTo(Target target, StringRef name) {
  switch (target) {
  case Target::Ptx:
    return isListed(name, ptx);
  case Target::Gcn:
    return isListed(name, gcn);
  case Target::Metal:
    return isListed(name, metal);
  case Target::Spirv:
    return name.contains("__spirv_") || isListed(unmangled(name), openCl) ||
           (name.starts_with("_Z") && isListed(unmangled(name), math));
  }
  return false;
}

} // namespace

bool isLegalExternal(std::string_view symbol, const Environment &environment) {
  const StringRef name = symbol;
  if (name.starts_with("llvm."))
    return !name.starts_with("llvm.julia.");
  if (symbol == throwFunction || symbol == describeExceptionFunction ||
      symbol == randomSeedFunction)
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
