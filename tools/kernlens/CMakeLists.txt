file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(kernlens ${sources})
target_link_libraries(kernlens PRIVATE kernlensCommands CLI11::CLI11)
# CLI11's implementation is compiled once, in CLI11.cpp.
target_compile_definitions(kernlens PRIVATE CLI11_COMPILE)
target_link_options(kernlens PRIVATE
  -static-libstdc++ -static-libgcc LINKER:--gc-sections LINKER:--as-needed)
set_target_properties(kernlens PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
kernlens_precompile(kernlensCliHeaders ${KERNLENS_COMMON_HEADERS} <format> <CLI/CLI.hpp>)
target_compile_definitions(kernlensCliHeaders PRIVATE CLI11_COMPILE)
target_link_libraries(kernlensCliHeaders PRIVATE CLI11::CLI11)
kernlens_compile_options(kernlens kernlensCliHeaders)
target_compile_options(kernlens PRIVATE ${KERNLENS_WAITING_OPTIONS})
add_dependencies(kernlens virtualDriver)
