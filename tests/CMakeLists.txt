find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
find_program(PLUMB_VALGRIND valgrind REQUIRED)
include(Testing)

# Tests compile several times faster unoptimised, and carry line numbers for their messages.
add_compile_options(-O0 -g1)

if(TARGET mpi)
  add_subdirectory(support)
endif()
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt
  */*/CMakeLists.txt)
list(TRANSFORM folders REPLACE "/CMakeLists.txt" "")
list(REMOVE_ITEM folders support)
# The others run the build machine's own compilers and programs.
if(CMAKE_CROSSCOMPILING)
  list(FILTER folders INCLUDE REGEX "^(device/|mpi/|cases$)")
endif()
plumb_add_subdirectories(${folders})
