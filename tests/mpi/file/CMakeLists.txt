plumb_mpi_suite(file RANKS 1 3 5 VALGRIND 2)
