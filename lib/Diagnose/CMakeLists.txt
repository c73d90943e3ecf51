kernlens_library(Diagnose DEPENDS Model)
