#include "Julia/Probe/LoadFailure.h"

#include <catch2/catch_test_macros.hpp>

using namespace kernlens;

TEST_CASE("the innermost package that fails to precompile gives the reason and the place") {
  const LoadFailure failure =
      readLoadFailure("ERROR: LoadError: UndefVarError: `gone` not defined\nStacktrace:\n"
                      " [1] top-level scope\n   @ ~/Inner/src/Inner.jl:4\n"
                      "in expression starting at /p/Inner/src/Inner.jl:1\n"
                      "in expression starting at stdin:5\n"
                      "ERROR: LoadError: Failed to precompile Inner [1] to \"x\".\n"
                      "in expression starting at /p/Outer/src/Outer.jl:2\n",
                      "Failed to precompile Outer [2] to \"y\".");
  CHECK(failure.message == "UndefVarError: `gone` not defined");
  CHECK(failure.location == Location{"/p/Inner/src/Inner.jl", 4});
}

TEST_CASE("an import's own exception outranks an earlier failure") {
  const LoadFailure failure = readLoadFailure("ERROR: LoadError: old\n", "InitError: no licence");
  CHECK(failure.message == "InitError: no licence");
  CHECK_FALSE(failure.location);
}
