# A seeded random MPI program, which checks every byte that it moves.
plumb_c_program(random_program random_program.c)
# It spends its time filling and comparing buffers.
target_compile_options(random_program PRIVATE -O2)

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
