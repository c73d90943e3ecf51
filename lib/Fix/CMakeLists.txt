kernlens_library(Fix DEPENDS Model)
