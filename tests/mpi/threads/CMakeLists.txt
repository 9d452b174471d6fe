plumb_mpi_suite(threads RANKS 1 2 3)
plumb_mpi_test(mpi.threads.short_lease 2 -x PLUMB_LEASE=1 $<TARGET_FILE:mpi_threads_tests>)
