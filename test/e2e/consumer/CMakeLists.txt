# A project that uses the installed libraries, for test_install.py.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
find_package(kernlens REQUIRED)
file(WRITE "${PROJECT_BINARY_DIR}/main.cpp" [[
#include <kernlens/Analysis/Check.h>
#include <kernlens/Report/Render.h>
#include <iostream>
int main(int, char **argv) { std::cout << summaryLine(kernlens::checkInput(argv[1], {})); }
]])
add_executable(consumer "${PROJECT_BINARY_DIR}/main.cpp")
target_link_libraries(consumer PRIVATE kernlens::Analysis kernlens::Report)
