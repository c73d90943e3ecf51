kernlens_library(Analysis DEPENDS Check Diagnose Fix Probe Project)
