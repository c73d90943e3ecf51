# Tests put this folder of the build tree on LD_LIBRARY_PATH.
add_library(mockDriver MODULE Driver.cpp)
target_include_directories(mockDriver SYSTEM PRIVATE ${KERNLENS_CUDA_INCLUDE})
target_compile_options(mockDriver PRIVATE -O0)
set_target_properties(mockDriver PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1)
