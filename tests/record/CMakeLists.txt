plumb_c_program(recorded_calls recorded_calls.c)

# `plumb`, but with two rarely chosen algorithms swapped for faulty ones. Like the real one, it is
# one folder below the build's root, and so finds plumbrun and the modules.
add_executable(plumb_planted planted.cpp $<TARGET_OBJECTS:plumb>)
target_link_libraries(plumb_planted PRIVATE plumb_api_objects plumb_instance)
target_link_options(plumb_planted PRIVATE
  LINKER:--wrap=_ZN5plumb10algorithms14allreduce_ringE
  LINKER:--wrap=_ZN5plumb10algorithms14alltoall_bruckE)
set_target_properties(plumb_planted PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

foreach(name record files replay tuning)
  plumb_script_test(record.${name} test_${name}.py)
endforeach()

# The release build replays all of the workloads' calls; the slower builds take a sample.
set(parts 4)
if(PLUMB_SANITIZE OR NOT CMAKE_BUILD_TYPE STREQUAL Release)
  set(parts 20)
endif()
foreach(part 1 2 3 4)
  plumb_test(record.workloads.${part} ${PROJECT_BINARY_DIR}/bin/plumb replay
    ${CMAKE_CURRENT_SOURCE_DIR}/workloads.plumb --partition ${part}/${parts} --max-bytes 80000)
endforeach()
