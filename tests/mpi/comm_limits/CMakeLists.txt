plumb_test_program(mpi_comm_limits_tests)
target_link_libraries(mpi_comm_limits_tests PRIVATE plumb_mpi_test_main)
set(program $<TARGET_FILE:mpi_comm_limits_tests>)
plumb_mpi_test(mpi.comm_limits.2 2 -x PLUMB_MAX_COMMUNICATORS=20000 -x PLUMB_CREDIT_BYTES=512K
  ${program})
plumb_mpi_test(mpi.comm_limits.3 3 -x PLUMB_MAX_COMMUNICATORS=50 ${program}
  --gtest_filter=Limit.ReachedByOne*)
# Valgrind must leave the program's own operator new in place.
if(NOT PLUMB_SANITIZE)
  plumb_mpi_test(valgrind.comm_limits.1 1 -x PLUMB_LEASE=2 ${PLUMB_VALGRIND_COMMAND}
    --soname-synonyms=somalloc=nouserintercepts ${program} --gtest_filter=Allocation.Each*)
endif()
