kernlens_library(Doctor DEPENDS Driver Model Probe Ptx Support)
