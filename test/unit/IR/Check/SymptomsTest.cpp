#include "Evidence.h"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

using namespace kernlens;
using namespace kernlens::test;
using Kind = HostObject::Kind;

namespace {

std::string kernelCalling(const std::string &symbol) {
  return std::format("declare void @{0}()\ndefine ptx_kernel void @k() {{\n  call void @{0}()\n  "
                     "ret void\n}}\n",
                     symbol);
}

bool accepts(Target target, const std::string &text) {
  IrInput input = plainIr(text);
  input.target = target;
  return faultsIn(input).empty();
}

Lines hazardsIn(const std::string &text) {
  constexpr const char *kinds[] = {"float64", "heap", "recursion"};
  Lines lines;
  const std::vector<KernelEvidence> evidence = analyseIr(loweredJulia(text));
  for (const Hazard &hazard : evidence.at(0).hazards)
    lines.push_back(
        std::format("{}({}) {}", kinds[int(hazard.kind)], hazard.subject, describe(hazard.trace)));
  return lines;
}

constexpr const char *leakyGlobal = R"(
define ptx_kernel void @k(float %x) {
  %frame = alloca [2 x ptr]
  %second = getelementptr ptr, ptr %frame, i64 1
  %flux = call ptr @julia_flux_2(float %x) ; at 14
  %box = call ptr @ijl_box_float32(float %x)
  store ptr %box, ptr %frame
  store ptr %flux, ptr %second
  %sum = call ptr @ijl_apply_generic(ptr inttoptr (i64 300000 to ptr), ptr %frame, i32 2) ; at 14
  store ptr %sum, ptr %second
  %fit = call ptr @ijl_apply_generic(ptr inttoptr (i64 400000 to ptr), ptr %frame, i32 2) ; at 15 setindex!@array.jl:177
  store ptr %box, ptr %second
  %other = call ptr @ijl_apply_generic(ptr inttoptr (i64 500000 to ptr), ptr %frame, i32 2) ; at 16
  ret void
}
define ptr @julia_flux_2(float %x) {
  %frame = alloca [1 x ptr]
  %rate = call ptr @jl_get_binding_value_seqcst(ptr inttoptr (i64 100000 to ptr)) ; at 5
  store ptr %rate, ptr %frame
  %product = call ptr @ijl_apply_generic(ptr inttoptr (i64 400000 to ptr), ptr %frame, i32 1) ; at 5
  ret ptr %product
})";

} // namespace

TEST_CASE("one loss of type is one cascade, and a reused frame does not join another to it") {
  CHECK(faultsIn(loweredJulia(leakyGlobal)) ==
        Lines{"global-access(rate) flux:5 k:14, dynamic-call() flux:5 k:14, dynamic-call() k:14, "
              "dynamic-call() setindex!:177 k:15",
              "dynamic-call() k:16"});
  const Frame inner =
      analyseIr(loweredJulia(leakyGlobal)).at(0).cascades.at(0).symptoms.at(0).trace.at(0);
  CHECK(inner ==
        Frame{.function = "flux", .file = "model.jl", .line = 5, .user = true, .type = "Any"});
}

TEST_CASE("a dump's typed code names an address wherever it is used") {
  IrInput input = loweredJulia(leakyGlobal);
  input.typedCode = "    @ model.jl:15 within `k`\n   ┌ @ array.jl:177 within `setindex!`\n"
                    "1 ─│ %2 = CUDA.convert(Float32, %1)::Any\n   └\n";
  CHECK(faultsIn(input).at(0) ==
        "global-access(rate) flux:5 k:14, dynamic-call(convert) flux:5 k:14, "
        "dynamic-call() k:14, dynamic-call(convert) setindex!:177 k:15");
}

TEST_CASE("a dump that stops at the kernel's result has only its typed code to tell") {
  const std::string typed = "CodeInfo(\n    @ model.jl:4 within `peek`\n1 ─ return 1.0f0\n) => ";
  CHECK(faultsIn({.path = "peek_1.unopt.ll", .typedCode = typed + "Float32\n"}) ==
        Lines{"returns-value(Float32) peek:4"});
  CHECK_THROWS(faultsIn({.path = "peek_1.unopt.ll", .typedCode = typed + "Nothing\n"}));
}

TEST_CASE("the probe's names survive lowering, and the round trip through text") {
  IrInput input = unloweredJulia(R"(
define void @julia_k_1() {
  %rate = load atomic ptr addrspace(10), ptr inttoptr (i64 100008 to ptr) unordered, align 8 ; at 4
  %result = call ptr addrspace(10) (ptr, ptr addrspace(10), ...) @julia.call(ptr @ijl_apply_generic, object(200000), ptr addrspace(10) %rate) ; at 5
  ret void
})");
  input.facts = {.entry = "julia_k_1",
                 .objects = {{.kind = Kind::Binding, .name = "Main.rate", .address = 100000},
                             {.kind = Kind::Function, .name = "sqrt", .address = 200000}}};
  const Lines expected{"global-access(Main.rate) k:4, dynamic-call(sqrt) k:5"};
  CHECK(faultsIn(input) == expected);
  CHECK(faultsIn({.bytes = loweredIr(input).at(0).text}) == expected);
}

TEST_CASE("each thing that GPUCompiler refuses is found") {
  const auto evidence = analyseIr(loweredJulia(R"(
@jlplt_cbrtf_12_got = global ptr null
@name = constant [5 x i8] c"puts\00"
declare ptr @ijl_load_and_lookup(ptr, ptr, ptr)
declare ptr @ijl_get_binding_or_error(ptr, ptr)
declare ptr @jl_f_getfield(ptr, ptr, i32)
declare void @gpu_static_assert(ptr)
declare void @_Z6helperfi()
define ptx_kernel void @k(ptr %unknown) {
  %a = call ptr @ijl_invoke(ptr null, ptr null, i32 0, ptr null) ; at 2
  %b = call ptr @jl_f_getfield(ptr null, ptr null, i32 0) ; at 3
  call void @_Z6helperfi() ; at 4
  call void inttoptr (i64 100000 to ptr)() ; at 5
  %c = load ptr, ptr @jlplt_cbrtf_12_got ; at 6
  %d = call ptr @ijl_load_and_lookup(ptr null, ptr @name, ptr null) ; at 7
  %Main.nope.found = call ptr @ijl_get_binding_or_error(ptr null, ptr null) ; at 8
  call void @gpu_static_assert(ptr @name) ; at 9
  call void %unknown()
  call void asm "membar.gl;", ""()
  ret void
})"));
  Lines found;
  for (const Cascade &cascade : evidence.at(0).cascades)
    found.push_back(cascade.symptoms.at(0).reason + ": " + cascade.symptoms.at(0).callee);
  CHECK(found ==
        Lines{"dynamic function invocation: ", "call to the Julia runtime: jl_f_getfield",
              "call to an unknown function: helper(float, int)", "call through a literal pointer: ",
              "call to a lazy-initialized function: cbrtf", "call to an external C function: puts",
              "use of an undefined name: Main.nope", "static assertion failed: puts"});
}

TEST_CASE("host memory is a fault only where a good run would touch it") {
  CHECK(faultsIn(loweredJulia(R"(
define ptx_kernel void @k(i64 %i, ptr %symbol) {
  %element = getelementptr float, ptr inttoptr (i64 100000 to ptr), i64 %i
  %host = load float, ptr %element ; at 2
  %device = load float, ptr addrspace(1) inttoptr (i64 200000 to ptr addrspace(1)) ; at 3
  %tag = load i64, ptr inttoptr (i64 300000 to ptr), !tbaa !0 ; at 4
  %same = icmp eq ptr %symbol, inttoptr (i64 400000 to ptr) ; at 5
  br i1 %same, label %fail, label %done
fail:
  call void @julia_message_2() ; at 6
  unreachable
done:
  ret void
}
define void @julia_message_2() {
  %length = load i64, ptr inttoptr (i64 500000 to ptr)
  ret void
}
!0 = !{!1, !1, i64 0}
!1 = !{!"jtbaa_tag", !{!"jtbaa"}, i64 0})")) == Lines{"literal-pointer() k:2"});
}

TEST_CASE("an exception handler and its book-keeping are one fault") {
  CHECK(faultsIn(loweredJulia(R"(
declare ptr @julia.new_gc_frame(i32)
declare i64 @ijl_excstack_state()
declare void @ijl_pop_handler(i32)
define ptx_kernel void @k() {
  %frame = call ptr @julia.new_gc_frame(i32 1)
  %state = call i64 @ijl_excstack_state() ; at 3
  call void @ijl_pop_handler(i32 1) ; at 6
  ret void
})")) == Lines{"runtime-call(ijl_excstack_state) k:3, runtime-call(ijl_pop_handler) k:6, "
               "runtime-call(julia.new_gc_frame) k:1"});
}

TEST_CASE("each target has its own externals") {
  CHECK(accepts(Target::Ptx, kernelCalling("vprintf")));
  CHECK(accepts(Target::Ptx, kernelCalling("__nv_sinf")));
  CHECK(accepts(Target::Gcn, kernelCalling("__ocml_sin_f32")));
  CHECK(accepts(Target::Metal, kernelCalling("air.sin.f32")));
  CHECK(accepts(Target::Spirv, kernelCalling("_Z13get_global_idj")));
  CHECK(accepts(Target::Ptx, kernelCalling("__kmpc_target_init")));
  CHECK(accepts(Target::Ptx, kernelCalling("__divsc3") + "declare void @__kmpc_target_init()\n"));
  CHECK(accepts(Target::Ptx, kernelCalling("cudaMemcpyAsync")));
  CHECK_FALSE(accepts(Target::Ptx, kernelCalling("cudaMemcpy")));
  CHECK_FALSE(accepts(Target::Gcn, kernelCalling("vprintf")));
  CHECK_FALSE(accepts(Target::Ptx, kernelCalling("air.sin.f32")));
  CHECK_FALSE(accepts(Target::Ptx, kernelCalling("sinf")));
  CHECK_FALSE(accepts(Target::Spirv, kernelCalling("_Z6helperf")));
}

TEST_CASE("a name of libdevice that GPUCompiler could not link does not exist") {
  CHECK(accepts(Target::Ptx, kernelCalling("__nv_sine")));
  CHECK_FALSE(
      accepts(Target::Ptx, kernelCalling("__nv_sine") + "!julia.kernel = !{!0}\n!0 = !{ptr @k}\n"));
}

TEST_CASE("what Julia's back end lacks is a fault only where that back end is used") {
  const std::string kernel = R"(
define ptx_kernel void @k(i128 %a, i128 %b, float %x, i32 %n) {
  %variable = sdiv i128 %a, %b ; at 2
  %shift = sdiv i128 %a, -8 ; at 3
  %halves = urem i128 %a, 10 ; at 4
  %seventh = udiv i128 %a, 7 ; at 5
  %power = call float @llvm.powi.f32.i32(float %x, i32 %n) ; at 6
  %cube = call float @llvm.powi.f32.i32(float %x, i32 3) ; at 7
  %log = call float @llvm.log.f32(float %x) ; at 8
  ret void
}
)";
  const std::string annotation = "!nvvm.annotations = !{!0}\n!0 = !{ptr @k, !\"kernel\", i32 1}\n";
  CHECK(faultsIn(loweredJulia(kernel + annotation)) ==
        Lines{"unsupported-operation(128-bit division) k:2",
              "unsupported-operation(128-bit division) k:5", "unsupported-operation(llvm.powi) k:6",
              "unsupported-operation(llvm.log.f32) k:8"});
  CHECK(faultsIn(loweredJulia(kernel)).empty());
  CHECK(faultsIn(plainIr(kernel + annotation)).empty());
}

TEST_CASE("Metal refuses Float64 where it enters") {
  IrInput input = loweredJulia(R"(
define ptx_kernel void @k(float %x, ptr addrspace(1) %out) {
  %wide = fpext float %x to double ; at 3
  %scaled = fmul double %wide, 0.5 ; at 4
  %narrow = fptrunc double %scaled to float ; at 5
  store float %narrow, ptr addrspace(1) %out ; at 6
  ret void
})");
  CHECK(faultsIn(input).empty());
  input.target = Target::Metal;
  CHECK(faultsIn(input) == Lines{"unsupported-type(double) k:3, unsupported-type(double) k:4, "
                                 "unsupported-type(double) k:5"});
}

TEST_CASE("bare IR's signature is checked") {
  const auto kernel = [](const std::string &head, const std::string &result = "void") {
    return std::format("define ptx_kernel {} {{\n  ret {}\n}}\n", head, result);
  };
  IrInput large = plainIr(kernel("void @k(ptr byval([5000 x i8]) %table)"));
  CHECK(faultsIn(large).empty());
  large.arch = "sm_60";
  CHECK(faultsIn(large) == Lines{"invalid-argument() k:0"});
  CHECK(faultsIn(plainIr(kernel("void @k([4096 x i64] %table)"))).size() == 1);
  CHECK(faultsIn(plainIr(kernel("float @k()", "float 0.0"))).size() == 1);
  CHECK(faultsIn(loweredJulia(kernel("void @_Z1k5TupleI5ArrayI7Float32Li1EEE(ptr %a)")))
            .at(0)
            .starts_with("invalid-argument(Array{Float32, 1})"));
  CHECK(faultsIn(loweredJulia(kernel("void @k(ptr dereferenceable(8) %\"c::Control\")"))) ==
        Lines{"invalid-argument(Control) k:1"});
  CHECK(faultsIn(loweredJulia(kernel("void @_Z1k3ValI5ArrayI7Float32Li1EEE6Symbol(ptr %a)")))
            .empty());
}

TEST_CASE("Float64 is a hazard where the user's literal brings it in, and not inside Base") {
  CHECK(hazardsIn(R"(
define ptx_kernel void @k(float %x) {
  %wide = fpext float %x to double ; at 3 /@promotion.jl:1 promote@promotion.jl:2 Float64@float.jl:3
  %quarter = fmul double %wide, 0.25 ; at 3 /@promotion.jl:1 /@float.jl:4
  %inner = fpext float %x to double ; at 4 ^@math.jl:1 Float64@float.jl:3
  %square = fmul double %inner, %inner ; at 4 ^@math.jl:1 *@float.jl:4
  %wanted = fpext float %x to double ; at 5 Float64@float.jl:3
  %exact = fadd double %wanted, 0.1 ; at 5 +@float.jl:4
  %printed = fpext float %x to double ; at 6 promote@promotion.jl:2
  ret void
})") == Lines{"float64(4.0) /:4 /:1 k:3"});
}

TEST_CASE("allocation and recursion are hazards, but not on the way to an exception") {
  CHECK(hazardsIn(R"(
define ptx_kernel void @k(i1 %bad) {
  %kept = call ptr @gpu_gc_pool_alloc(i64 8) ; at 2
  call void @julia_even_2() ; at 3
  br i1 %bad, label %fail, label %done
fail:
  %thrown = call ptr @gpu_gc_pool_alloc(i64 8) ; at 4
  call void asm sideeffect "exit;", ""()
  br label %done
done:
  ret void
}
define ptr @gpu_gc_pool_alloc(i64 %size) {
  ret ptr null
}
define void @julia_even_2() {
  call void @julia_odd_3() ; at 7
  ret void
}
define void @julia_odd_3() {
  call void @julia_even_2() ; at 9
  ret void
})") == Lines{"heap() k:2", "recursion(even) odd:9 even:7 k:3"});
}

TEST_CASE("a host's address is seen in the constant slot that GPUCompiler keeps it in") {
  CHECK(faultsIn(loweredJulia(R"(
@slot = private constant i64 140000000000000
define ptx_kernel void @k(ptr addrspace(1) %out) {
  %word = load i64, ptr @slot
  %object = inttoptr i64 %word to ptr
  %value = load float, ptr %object ; at 4
  store float %value, ptr addrspace(1) %out
  ret void
})")) == Lines{"literal-pointer() k:4"});
}

TEST_CASE("bare IR may not have more static shared memory than a block gets") {
  const auto faults = [](int floats) {
    return faultsIn(loweredJulia(std::format(R"(
@tile = internal addrspace(3) global [{} x float] undef
define ptx_kernel void @k() {{
  store volatile float 1.0, ptr addrspace(3) @tile ; at 2
  ret void
}})",
                                             floats)));
  };
  CHECK(faults(12288).empty());
  CHECK_THAT(faults(12289).at(0), Catch::Matchers::ContainsSubstring("(49156 49152)"));
}
