plumb_mpi_suite(datatype RANKS 2 VALGRIND 1)
