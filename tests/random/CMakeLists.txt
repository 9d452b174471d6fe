# A seeded random MPI program, which checks every byte that it moves.
plumb_c_program(random_program random_program.c)
# It spends its time filling and comparing buffers.
target_compile_options(random_program PRIVATE -O2)
add_custom_target(random_thread_programs DEPENDS random_program)

# plumb_random_test(<name> <ranks> <seed> <steps> [<threads> [<largest bytes>]])
function(plumb_random_test name ranks)
  plumb_mpi_test(random.${name}.${ranks} ${ranks} $<TARGET_FILE:random_program> ${ARGN})
endfunction()

plumb_random_test(node 1 1 150)
plumb_random_test(node 2 2 600)
plumb_random_test(node 3 3 500)
plumb_random_test(node 5 4 300)
plumb_random_test(threads 2 5 200 4)
plumb_random_test(threads 3 6 150 3)
plumb_random_test(node 12 7 150 1 300000)

# Budgets so small that every fallback runs: a full inbox, spare cells, recalled rings, payloads too
# long for a ring, and areas that are refused or take many steps.
set(tight -x PLUMB_INBOX_SLOTS=3 -x PLUMB_CELL_BYTES=16K -x PLUMB_RINGS=1 -x PLUMB_RING_BYTES=1K
  -x PLUMB_AREA_BYTES=32K -x PLUMB_AREA_AFTER=0 -x PLUMB_SEGMENT_BYTES=64K)
set(rank_counts 2 3 7 16)
if(NOT PLUMB_SANITIZE)
  list(APPEND rank_counts 33 64)
endif()
foreach(ranks IN LISTS rank_counts)
  math(EXPR steps "40 + 900 / ${ranks}")
  plumb_mpi_test(random.tight.${ranks} ${ranks} ${tight} $<TARGET_FILE:random_program>
    ${ranks} ${steps} 1 100000)
endforeach()
plumb_mpi_test(random.threads.tight.5 5 ${tight} $<TARGET_FILE:random_program> 8 60 3 100000)
plumb_mpi_test(random.threads.shards.3 3 -x PLUMB_SHARDS=4 $<TARGET_FILE:random_program> 9 120 4)
