if(NOT TARGET plumb_ofi OR NOT TARGET plumb_pmix)
  message(STATUS "Without libfabric and PMIx the tests across hosts are left out")
  return()
endif()
# With no run path, like a packaged binary, it gets Plumb only if the launcher passes the path on.
plumb_c_program(across_hosts across_hosts.c)
plumb_c_program(packaged_which_library ../programs/which_library.c)
set_target_properties(across_hosts packaged_which_library PROPERTIES SKIP_BUILD_RPATH ON)
add_dependencies(across_hosts plumb_ofi plumb_pmix)

function(plumb_cluster_test name file)
  plumb_script_test(network.${name} ${file})
  set_tests_properties(network.${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()
plumb_cluster_test(cluster test_cluster.py)
plumb_cluster_test(endings test_endings.py)
plumb_cluster_test(devices test_devices.py)
plumb_cluster_test(hydra test_hydra.py)
plumb_cluster_test(slurm test_slurm.py)
plumb_cluster_test(handover test_handover.py)
plumb_cluster_test(random test_random.py)
if(NOT PLUMB_SANITIZE)
  add_executable(planted_leaks planted_leaks.cpp)
  target_link_libraries(planted_leaks PRIVATE plumb_ofi_objects)
  set_target_properties(planted_leaks PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  plumb_cluster_test(valgrind test_valgrind.py)
endif()

function(plumb_long_run name file)
  add_custom_target(${name} USES_TERMINAL COMMAND ${CMAKE_COMMAND} -E env
    BUILD_DIR=${PROJECT_BINARY_DIR} SOURCE_DIR=${PROJECT_SOURCE_DIR} PYTHONDONTWRITEBYTECODE=1
    PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support
    ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/${file})
endfunction()
plumb_long_run(whole_cluster whole.py)
plumb_long_run(every_launcher every_launcher.py)
