# Warnings and flags for the product's own source.
function(kernlens_compile_options target)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wno-missing-field-initializers -ffunction-sections -fdata-sections
    $<$<BOOL:${KERNLENS_WERROR}>:-Werror>)
  target_include_directories(${target} SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
endfunction()

# kernlens_library(Name [DEPENDS other libraries...] [LLVM components...])
# builds every source under the current folder as kernlens::Name.
function(kernlens_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "DEPENDS;LLVM")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  set(target kernlens${name})
  add_library(${target} STATIC ${sources})
  add_library(kernlens::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  set_property(GLOBAL APPEND PROPERTY KERNLENS_LIBRARIES ${target})
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target}
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
    PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  list(TRANSFORM arg_DEPENDS PREPEND kernlens)
  llvm_map_components_to_libnames(llvm_libraries support ${arg_LLVM})
  target_link_libraries(${target}
    PUBLIC ${arg_DEPENDS} nlohmann_json::nlohmann_json
    PRIVATE ${llvm_libraries} Threads::Threads)
  kernlens_compile_options(${target})
endfunction()
