kernlens_library(Support)
set_source_files_properties(Installation.cpp PROPERTIES
  COMPILE_DEFINITIONS KERNLENS_VERSION="${PROJECT_VERSION}")
