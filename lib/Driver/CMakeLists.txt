find_path(KERNLENS_CUDA_INCLUDE cuda.h REQUIRED
  HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda
  PATH_SUFFIXES targets/${CMAKE_SYSTEM_PROCESSOR}-linux/include targets/sbsa-linux/include include)

kernlens_library(Driver DEPENDS Support)
target_include_directories(kernlensDriver SYSTEM PRIVATE ${KERNLENS_CUDA_INCLUDE})
target_link_libraries(kernlensDriver PRIVATE ${CMAKE_DL_LIBS})
