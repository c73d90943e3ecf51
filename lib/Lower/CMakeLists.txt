kernlens_library(Lower DEPENDS Input LLVM core passes transformutils)
