plumb_mpi_suite(tool RANKS 2 VALGRIND 1)
