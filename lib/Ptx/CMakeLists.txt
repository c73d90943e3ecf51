kernlens_library(Ptx DEPENDS Bundle Lower
  LLVM bitreader bitwriter ipo linker nvptxcodegen nvptxdesc nvptxinfo passes transformutils)

find_file(KERNLENS_LIBDEVICE libdevice.10.bc REQUIRED
  HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS ${CMAKE_PREFIX_PATH} /usr/local/cuda
  PATH_SUFFIXES nvvm/libdevice)
# "lib" on every platform, because the program looks there.
configure_file("${KERNLENS_LIBDEVICE}" "${PROJECT_BINARY_DIR}/lib/kernlens/libdevice.10.bc" COPYONLY)
install(FILES "${PROJECT_BINARY_DIR}/lib/kernlens/libdevice.10.bc" DESTINATION lib/kernlens)
