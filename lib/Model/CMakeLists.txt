kernlens_library(Model DEPENDS Support)
