plumb_mpi_suite(abi RANKS 2 ABIS openmpi)
target_link_libraries(mpi_abi_tests PRIVATE GTest::gmock)
