kernlens_library(Infer DEPENDS Input LLVM core analysis)
