find_package(tomlplusplus 3 REQUIRED)

kernlens_library(Project DEPENDS Support)
# Only its headers: the imported target would link a shared library.
target_include_directories(kernlensProject SYSTEM PRIVATE
  $<TARGET_PROPERTY:tomlplusplus::tomlplusplus,INTERFACE_INCLUDE_DIRECTORIES>)
