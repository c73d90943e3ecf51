kernlens_library(Blame DEPENDS Analysis)
