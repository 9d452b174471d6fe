plumb_mpi_suite(file RANKS 1 3 5 VALGRIND 2)
plumb_mpi_test(mpi.file.locked.3 3 -x PLUMB_IO_LOCKS=enable $<TARGET_FILE:mpi_file_tests>)
