kernlens_library(Warntype DEPENDS Analysis Fix Report)
