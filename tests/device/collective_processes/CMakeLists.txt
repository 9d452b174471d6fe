# Every algorithm that fits one node, on real processes.
plumb_test_program(device_collective_processes)
target_link_libraries(device_collective_processes PRIVATE plumb_device)
foreach(ranks 2 3 5)
  plumb_mpi_test(device.collective.processes.${ranks} ${ranks}
    $<TARGET_FILE:device_collective_processes>)
endforeach()
