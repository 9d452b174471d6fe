# Debian's own binaries, with checked answers. They cannot load a sanitized library.
if(PLUMB_SANITIZE)
  return()
endif()

function(plumb_workload name ranks)
  plumb_test(workload.${name}.${ranks} ${CMAKE_COMMAND} -E env
    WHICH_LIBRARY=${PROJECT_BINARY_DIR}/tests/bin/openmpi/which_library
    "MPIRUN=${PROJECT_BINARY_DIR}/bin/plumbrun -n ${ranks}" ${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh)
endfunction()

foreach(name lammps hpcc hdf5 mpi4py mumps petsc scalapack)
  plumb_workload(${name} 2)
  plumb_workload(${name} 4)
endforeach()
plumb_workload(scalapack_mpich 2)
