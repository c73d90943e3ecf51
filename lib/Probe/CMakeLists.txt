kernlens_library(Probe DEPENDS Model)
