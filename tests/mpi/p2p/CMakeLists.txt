plumb_mpi_suite(p2p RANKS 1 2 3 VALGRIND 2)

set(suite $<TARGET_FILE:mpi_p2p_tests>)
plumb_mpi_test(mpi.p2p.without_copies 2 -x PLUMB_CROSS_PROCESS_COPY=0 ${suite})
plumb_mpi_test(mpi.p2p.tiny_rings 2 -x PLUMB_RING_BYTES=1K -x PLUMB_EAGER_LIMIT=64
  -x PLUMB_SPIN_MICROSECONDS=0 ${suite})
# More peers than a rank watches at once.
plumb_mpi_test(mpi.p2p.crowd 20 ${suite} --gtest_filter=Crowd.*)
# It forbids the system calls for good, so it has a job of its own.
plumb_mpi_test(mpi.p2p.copies_denied_midway 2 -x DENY_COPIES=1 ${suite} --gtest_filter=Messages.*)
