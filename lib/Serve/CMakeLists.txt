kernlens_library(Serve DEPENDS Analysis Fix Lint Warntype)
