kernlens_library(Input DEPENDS Model LLVM core asmparser bitreader analysis demangle linker)
