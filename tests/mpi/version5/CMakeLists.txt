plumb_mpi_suite(version5 RANKS 2 VALGRIND 2 ABIS standard mpich)
# The Huge tests take gigabytes. Their prefix keeps them out of the runs above, and this one runs them.
if(NOT PLUMB_SANITIZE)
  plumb_mpi_test(mpi.version5.over_2gib 2 $<TARGET_FILE:mpi_version5_tests>
    --gtest_also_run_disabled_tests --gtest_filter=*DISABLED_Huge*)
endif()
