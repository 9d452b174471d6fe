plumb_mpi_suite(abi RANKS 2)
target_link_libraries(mpi_abi_tests PRIVATE plumb_bindings GTest::gmock)
