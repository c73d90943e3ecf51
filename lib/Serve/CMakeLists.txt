kernlens_library(Serve DEPENDS Lint)
