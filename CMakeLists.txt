cmake_minimum_required(VERSION 3.26)
project(kernlens VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Tells why a GPU kernel does not compile, where, and what to change")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Release, Debug, or Quick (unoptimised)" FORCE)
endif()
# The time goes into Julia and into LLVM's own libraries, so -O2 would only lengthen the build.
set(CMAKE_CXX_FLAGS_RELEASE "-O1")

option(KERNLENS_WERROR "Treat warnings in the product's source as errors" OFF)

include(GNUInstallDirs)
include(CTest)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

add_subdirectory(lib)
add_subdirectory(tools/driver)
add_subdirectory(tools/kernlens)
include(cmake/Install.cmake)
if(BUILD_TESTING)
  add_subdirectory(test)
endif()

# The build tree has the layout of an installed one, so the program finds its data in one way.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/share/kernlens" "${PROJECT_BINARY_DIR}/share/kernlens" SYMBOLIC)
