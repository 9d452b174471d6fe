plumb_device_suite(node_cost)
# The tally visits many millions of cache lines.
target_compile_options(device_node_cost_tests PRIVATE -O1)
if(CMAKE_BUILD_TYPE STREQUAL Release AND NOT PLUMB_SANITIZE)
  target_compile_definitions(device_node_cost_tests PRIVATE PLUMB_COUNTS_FULL_NODES)
endif()
