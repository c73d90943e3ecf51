kernlens_library(Bundle DEPENDS Model)
