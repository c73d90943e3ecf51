# The toolchain and libraries. Each Julia has an environment of its own: see tools/dev.
name: kernlens
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cxx-compiler
  - cmake
  - ninja
  - ccache
  - lld=22
  - llvmdev=22
  - zlib
  - zstd
  - zstd-static
  - libxml2-devel
  - cli11
  - nlohmann_json
  - tomlplusplus
  - catch2=3
  - cuda-version=13.0
  - cuda-cudart-dev # cuda.h
  - cuda-nvvm-tools # libdevice
  - cuda-nvcc-tools # ptxas, for tests
  - clang-format=22
  - clang-tools=22 # clang-tidy
  - clang-22 # the built-in headers that clang-tidy reads
  - python=3.12 # test drivers and the benchmark
  - time # peak memory, in the benchmark
  - jsonschema # validates JSON and SARIF output in tests
  - nvim # the language server's test client
