cmake_minimum_required(VERSION 3.25)
project(Plumb VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "An MPI runtime that leaves nothing behind")

option(PLUMB_TESTS "Build the tests" ON)
option(PLUMB_UNITY "Compile each folder as one translation unit" ON)
set(PLUMB_SANITIZE "" CACHE STRING "Value for -fsanitize=")

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/configure-tools/cmake)
include(Compiler)
include(Dependencies)
include(Folders)
include(Bindings)

add_subdirectory(device)
plumb_add_subdirectories(src/events src/audit src/instance src/api src/mpi src/abi src/tools bench)
if(PLUMB_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
include(Install OPTIONAL)
