kernlens_library(Launch DEPENDS Analysis Bundle Check Diagnose Driver Ptx Report)
