#include "Julia/Project/Generations.h"
#include "kernlens/Project/Package.h"
#include "kernlens/Project/RuntimeNeeds.h"
#include "kernlens/Support/Error.h"
#include "kernlens/Support/Files.h"

#include <catch2/catch_test_macros.hpp>

using namespace kernlens;
using Names = std::vector<std::string>;

namespace {

struct Folder : ScratchDirectory {
  std::string write(const std::string &name, std::string_view text) const {
    std::filesystem::create_directories((path() / name).parent_path());
    writeFile(path() / name, text);
    return path() / name;
  }
};

constexpr std::string_view manifestText = R"(
manifest_format = "2.0"
[[deps.CUDA]]
deps = ["GPUCompiler", "StaticArrays"]
path = "dev/CUDA"
[[deps.GPUCompiler]]
[[deps.KernelAbstractions]]
deps = ["Atomix"]
[[deps.Atomix]]
weakdeps = ["CUDA"]
[[deps.StaticArrays]]
[[deps.Portable]]
deps = ["KernelAbstractions", "Portable"]
[[deps.Solver]]
deps = ["Kernels"]
[[deps.Kernels]]
deps = {CUDA = "052768ef-5323-5732-b1bb-66c8b64840ba"}
[[deps.Derivatives]]
deps = ["GPUCompiler"]
[[deps.Layers]]
weakdeps = {CUDA = "052768ef-5323-5732-b1bb-66c8b64840ba"}
)";

} // namespace

TEST_CASE("only real comments declare kernels") {
  Sources sources;
  sources.set("a.jl", "\xEF\xBB\xBF# kernlens: check f(Int)\r\n"
                      "s = \"\"\"\n# kernlens: check quoted(Int)\n\"\"\"\n"
                      "# kernlens: checked by hand\n"
                      "g(x) = x  #kernlens:check\tg(Val{2}) \n");
  const std::vector<Declaration> found = declaredKernels({"a.jl", "absent.jl"}, sources);
  REQUIRE(found.size() == 2);
  CHECK(found[0].call == "f(Int)");
  CHECK(found[1].call == "g(Val{2})");
  CHECK(found[1].location == Location{"a.jl", 6, 11});
}

TEST_CASE("imports are found through includes, and names after a colon are not packages") {
  const Folder folder;
  folder.write("more.jl", "import Last as L; include(\"main.jl\")");
  const std::string script = folder.write("main.jl", "using A, B.Inner,\n  C\nusing D: x, y\n"
                                                     "using .Local, E # using F\n"
                                                     "include(\"more.jl\")");
  Sources sources;
  CHECK(importsOf(script, sources) == Names{"A", "B", "C", "D", "E", "Last"});
}

TEST_CASE("the real CUDA.jl is needed by what is built on it or extends it") {
  const Folder folder;
  CHECK_FALSE(Manifest(folder.path(), "1.12.5").hasCuda());
  folder.write("Manifest-v1.12.toml", manifestText);
  CHECK_FALSE(Manifest(folder.path(), "1.10.4").hasCuda());
  const Manifest manifest(folder.path(), "1.12.5");
  CHECK(manifest.hasCuda());
  CHECK_FALSE(manifest.needsRealCuda({"CUDA", "KernelAbstractions", "StaticArrays", "Portable"}));
  CHECK_FALSE(manifest.needsRealCuda({"Solver", "Layers"}));
  for (const char *name : {"Derivatives", "GPUCompiler"})
    CHECK(manifest.needsRealCuda({"CUDA", name}));
  CHECK(manifest.buildsOnStandIn("Solver"));
  CHECK_FALSE(manifest.buildsOnStandIn("StaticArrays"));
}

TEST_CASE("a member of a workspace has its root's manifest, and a project may name one") {
  const Folder folder;
  folder.write("Project.toml", "[workspace]\nprojects = [\"test\", \"apps/viewer\"]");
  folder.write("Manifest.toml", manifestText);
  for (const char *member : {"test", "apps/viewer"}) {
    const std::string file = folder.write(std::string(member) + "/Project.toml", "");
    CHECK(nearestProject(file) == folder.path() / member);
    CHECK(Manifest(file, "1.12.5").hasCuda());
    CHECK_FALSE(Manifest(file, "1.10.4").hasCuda());
  }
  CHECK_FALSE(Manifest(folder.write("docs/Project.toml", ""), "1.12.5").hasCuda());
  CHECK(Manifest(folder.write("docs/Project.toml", "manifest = \"../Manifest.toml\""), "1.10.4")
            .hasCuda());
}

TEST_CASE("a manifest that is not TOML is an error") {
  const Folder folder;
  folder.write("Manifest.toml", "<<<<<<< HEAD\n");
  CHECK_THROWS_AS(Manifest(folder.path(), "1.12.5"), Error);
}

TEST_CASE("a package has a name and a source file of that name, and its tests run in its project") {
  const Folder folder;
  folder.write("Project.toml", "name = \"Waves\"");
  CHECK_FALSE(readPackage(folder.path()).has_value());
  const Names files = {folder.write("src/Waves.jl", ""), folder.write("src/gpu/step.jl", "")};
  CHECK(readPackage(folder.path()).value_or(Package{}).files == files);

  folder.write("test/Project.toml", "");
  const std::string tests = folder.write("test/runtests.jl", "");
  CHECK(nearestProject(folder.path()) == folder.path());
  CHECK(nearestProject(tests) == folder.path());
  folder.write("test/Manifest.toml", "");
  CHECK(nearestProject(tests) == folder.path() / "test");
}

TEST_CASE(
    "a manifest chooses the generation of CUDA.jl, and otherwise bounds of one major version") {
  const Folder folder;
  for (const auto &[bounds, generation] :
       std::vector<std::pair<std::string, std::string>>{{"5", "5.9"},
                                                        {"4, 5.4", "5.9"},
                                                        {"< 6", "5.9"},
                                                        {"5.9, 6", ""},
                                                        {">= 5", ""},
                                                        {"5.4 - 6.1", ""},
                                                        {"6.2", "6.5"},
                                                        {"~6.2", "6.2"},
                                                        {"=6.1.1, 6.0 - 6.3", "6.3"}}) {
    folder.write("Project.toml", "[compat]\nCUDA = '" + bounds + "'");
    CHECK(generationOfProject(folder.path(), "1.12.5") == generation);
  }
  folder.write("Manifest.toml", "[[deps.CUDA]]\nversion = '6.1.2'");
  CHECK(generationOfProject(folder.path(), "1.12.5") == "6.1");
  CHECK(generationOf("6") == "6.5");
  CHECK(generationOf("5.4.1") == "5.9");
  CHECK_THROWS_AS(generationOf("newest"), Error);
}
