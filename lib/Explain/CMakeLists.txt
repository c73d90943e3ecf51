kernlens_library(Explain DEPENDS Model Support)
