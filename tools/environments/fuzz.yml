# Clang with libFuzzer and the sanitizers, for test/fuzz. The libraries come from environment.yml.
name: kernlens-fuzz
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clangxx=22
  - compiler-rt=22
