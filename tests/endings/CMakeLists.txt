# How a process and its job end: in a signal handler, at exit, with leaks, or by another's fault.
foreach(name signal_handler leaked_operations closed_streams first_cause)
  plumb_c_program(${name} ${name}.c)
  target_include_directories(${name} PRIVATE ../cases)
endforeach()

add_library(exit_plugin MODULE exit_plugin.c)
target_include_directories(exit_plugin PRIVATE ../cases)
target_include_directories(exit_plugin SYSTEM PRIVATE ${PLUMB_MPI_INCLUDE})
target_link_libraries(exit_plugin PRIVATE mpi)
add_executable(plugin_host plugin_host.c)
target_link_libraries(plugin_host PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(exit_plugin plugin_host PROPERTIES PREFIX "" C_VISIBILITY_PRESET default
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

plumb_script_test(endings.node test_node.py)
