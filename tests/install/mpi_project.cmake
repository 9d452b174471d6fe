# A user's project that knows nothing of Plumb. The test copies it as CMakeLists.txt.
cmake_minimum_required(VERSION 3.25)
project(User C)
find_package(MPI REQUIRED)
add_executable(which_library which_library.c)
target_link_libraries(which_library PRIVATE MPI::MPI_C)
enable_testing()
add_test(NAME alone COMMAND which_library 1)
add_test(NAME three COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3 ./which_library 3)
