kernlens_library(Check DEPENDS Infer Lower LLVM core analysis demangle transformutils)
