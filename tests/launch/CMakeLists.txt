plumb_test_program(bootstrap_probe)
target_link_libraries(bootstrap_probe PRIVATE plumb_device)
# One folder below the root, like a tool, so that it finds plumbrun.
set_target_properties(bootstrap_probe PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

plumb_c_program(shares_memory shares_memory.c)

foreach(name flags scripts allocations pmi output faults bootstrap libraries tool confinement)
  plumb_script_test(launch.${name} test_${name}.py)
endforeach()

# With plumbrun as the launcher of two pretend hosts. PMIx leaks, which a sanitizer would report.
if(TARGET plumb_ofi AND TARGET plumb_pmix AND NOT PLUMB_SANITIZE)
  plumb_test(launch.hosts env CLUSTER_MPIRUN=$<TARGET_FILE:plumbrun>
    ${PROJECT_SOURCE_DIR}/tests/network/netns-cluster -n 2 -m 2 --
    ${PROJECT_BINARY_DIR}/tests/bin/openmpi/with_rpath 4)
  set_tests_properties(launch.hosts PROPERTIES SKIP_RETURN_CODE 77)
endif()
