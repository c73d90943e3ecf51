# The virtual driver. Its name is not NVIDIA's, so only code that is given its path can find it.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(virtualDriver MODULE ${sources})
target_include_directories(virtualDriver SYSTEM PRIVATE ${KERNLENS_CUDA_INCLUDE})
target_compile_options(virtualDriver PRIVATE -ffunction-sections
  -Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${KERNLENS_WERROR}>:-Werror>)
# Julia has a C++ library of its own, which may be older.
target_link_options(virtualDriver PRIVATE -static-libstdc++ -static-libgcc LINKER:--gc-sections
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(virtualDriver PROPERTIES OUTPUT_NAME virtual-driver
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/kernlens")
install(TARGETS virtualDriver LIBRARY DESTINATION lib/kernlens)
install(CODE [[file(RPATH_REMOVE FILE "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/lib/kernlens/libvirtual-driver.so")]])
