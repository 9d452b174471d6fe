plumb_mpi_suite(coll RANKS 1 2 5 3 VALGRIND 2 FILTER Small*:BadInput.*:Hints.*:-*Far*)

set(suite $<TARGET_FILE:mpi_coll_tests>)
# Every message is a rendezvous, and every reduction has many segments.
plumb_mpi_test(mpi.coll.tiny_limits 4 -x PLUMB_EAGER_LIMIT=0 -x PLUMB_SEGMENT_BYTES=256
  -x PLUMB_CROSS_PROCESS_COPY=0 ${suite} --gtest_filter=Small*)
plumb_mpi_test(mpi.coll.reproducible 5 -x PLUMB_REPRODUCIBLE=1 -x PLUMB_ALLREDUCE=ring ${suite}
  --gtest_filter=FloatingPoint.*)
