plumb_test_program(bootstrap_probe)
target_link_libraries(bootstrap_probe PRIVATE plumb_bootstrap)
# One folder below the root, like a tool, so that it finds plumbrun.
set_target_properties(bootstrap_probe PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

foreach(name flags output faults bootstrap libraries tool)
  plumb_script_test(launch.${name} test_${name}.py)
endforeach()
