kernlens_library(Report DEPENDS Model)
