plumb_mpi_suite(comm RANKS 1 2 5 VALGRIND 2)
# A lease of one child makes every constructor wait for a refill.
plumb_mpi_test(mpi.comm.short_lease 3 -x PLUMB_LEASE=1 -x PLUMB_DESTROY_DELAY=3
  $<TARGET_FILE:mpi_comm_tests>)
