# Cross-process copy is off under Valgrind, so the two flavors that are left take different paths.
plumb_mpi_suite(window RANKS 1 3 2 VALGRIND 2 FILTER -*/Create:*/Shared:*InHeap:PrivateMemory.*)
set(suite $<TARGET_FILE:mpi_window_tests>)

set(by_messages env PLUMB_WINDOW_MESSAGES=1)
plumb_mpi_test(mpi.window.messages.3 3 ${by_messages} ${suite}
  --gtest_filter=-*/Create:*/Shared:*InHeap:NodeWindow.*:PrivateMemory.*:SharedHeap.*)
# No request may count on being sent before it is received.
plumb_mpi_test(mpi.window.unbuffered.2 2 ${by_messages} PLUMB_EAGER_LIMIT=0 PLUMB_CREDIT_BYTES=1024
  ${suite} --gtest_filter=*/Create)

# With no helper thread, an origin that is outside MPI really stalls.
plumb_mpi_test(mpi.window.stalled_origin.3 3 ${by_messages} PLUMB_PROGRESS=0 ${suite}
  --gtest_filter=WindowEpoch.AnOriginThatLeaves*)
plumb_mpi_test(mpi.window.no_kernel_copy.2 2 env PLUMB_CROSS_PROCESS_COPY=0 ${suite}
  --gtest_filter=SharedHeap.AWindow*:*Arrive/CreateInHeap)

plumb_c_program(windows_left_open left_open.c)
plumb_mpi_test(mpi.window.left_open 3 $<TARGET_FILE:windows_left_open>)
plumb_c_program(block_left block_left.c)
plumb_mpi_test(mpi.window.block_left 2 $<TARGET_FILE:block_left>)

if(TARGET plumb_ofi AND TARGET plumb_pmix AND NOT PLUMB_SANITIZE)
  plumb_test(mpi.window.two_hosts ${PROJECT_SOURCE_DIR}/tests/network/netns-cluster -n 2 -t 280
    ${suite} --gtest_filter=*/Dynamic:WindowBounds.*:WindowLife.*)
  # The script's status where the machine allows no namespaces.
  set_tests_properties(mpi.window.two_hosts PROPERTIES SKIP_RETURN_CODE 77)
endif()

if(NOT PLUMB_SANITIZE)
  plumb_mpi_test(valgrind.window.left_open 2 ${PLUMB_VALGRIND_COMMAND}
    $<TARGET_FILE:windows_left_open>)
  plumb_mpi_test(valgrind.window.block_left 2 ${PLUMB_VALGRIND_COMMAND} $<TARGET_FILE:block_left>)
  set_tests_properties(valgrind.window.block_left PROPERTIES
    PASS_REGULAR_EXPRESSION "12,344 bytes in 1 blocks")
endif()
