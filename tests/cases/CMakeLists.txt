# Self-checking programs for faults that users of MPI libraries have met.
file(GLOB sources CONFIGURE_DEPENDS *.c)
# These measure their own memory, which a memory checker changes.
set(measuring bcast_flood_of_slow_receiver create_free_loop_stays_flat
  intercomm_free_loop_stays_flat)
# These do too much work for Valgrind to follow in CI's time.
set(heavy bcast_over_2gib many_live_communicators many_small_collectives)

foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  plumb_c_program(${name} ${source})
  if(PLUMB_SANITIZE AND (name IN_LIST measuring OR name STREQUAL bcast_over_2gib))
    continue()
  endif()
  set(sizes 2 3 5)
  if(name STREQUAL bcast_over_2gib)
    set(sizes 2)
  endif()
  foreach(ranks IN LISTS sizes)
    plumb_mpi_test(case.${name}.${ranks} ${ranks} $<TARGET_FILE:${name}>)
  endforeach()
  if(NOT PLUMB_SANITIZE AND NOT name IN_LIST measuring AND NOT name IN_LIST heavy)
    plumb_mpi_test(valgrind.case.${name} 2 ${PLUMB_VALGRIND_COMMAND} $<TARGET_FILE:${name}>)
  endif()
  # mpi.version5.over_2gib does the same for the other fronts.
  if(PLUMB_SANITIZE OR name STREQUAL bcast_over_2gib)
    continue()
  endif()
  foreach(abi IN LISTS PLUMB_OTHER_ABIS)
    plumb_c_program(${abi}_${name} ${source} ABI ${abi})
    if(name IN_LIST measuring OR name IN_LIST heavy)
      plumb_mpi_test(case.${name}.${abi} 2 $<TARGET_FILE:${abi}_${name}>)
    else()
      plumb_mpi_test(valgrind.case.${name}.${abi} 2 ${PLUMB_VALGRIND_COMMAND}
        $<TARGET_FILE:${abi}_${name}>)
    endif()
  endforeach()
endforeach()

# With no eager messages, the sender's half of a pair's set-up waits for the receiver too.
plumb_mpi_test(case.partitioned_pair_freed_unstarted.unbuffered 2 -x PLUMB_EAGER_LIMIT=0
  -x PLUMB_CREDIT_BYTES=1024 $<TARGET_FILE:partitioned_pair_freed_unstarted>)
