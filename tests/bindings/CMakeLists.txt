plumb_script_test(bindings.abi test_abi.py)
plumb_script_test(bindings.generator test_generator.py)
plumb_script_test(bindings.coverage test_coverage.py)

# These programs are built against Open MPI and MPICH, as Debian builds its own. A sanitizer's
# library would have to be loaded before them, so the sanitized builds leave them out.
if(PLUMB_SANITIZE)
  return()
endif()
plumb_script_test(bindings.constants test_constants.py)

# plumb_foreign_program(<abi> <name> <wrapper> <source or flag>...) builds tests/bin/<abi>/<name>.
function(plumb_foreign_program abi name wrapper)
  find_program(PLUMB_${abi}_${wrapper} ${wrapper}.${abi} REQUIRED)
  set(program ${PROJECT_BINARY_DIR}/tests/bin/${abi}/${name})
  list(TRANSFORM ARGN PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/ REGEX "^[^-]")
  set(sources ${ARGN})
  list(FILTER sources EXCLUDE REGEX "^-")
  # A folder each, because the Fortran programs write module files of the same name.
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${abi}/${name})
  file(MAKE_DIRECTORY ${folder} ${PROJECT_BINARY_DIR}/tests/bin/${abi})
  add_custom_command(OUTPUT ${program}
    COMMAND ${PLUMB_${abi}_${wrapper}} -O0 -g -w -DFOR_${abi} ${ARGN} -o ${program}
    DEPENDS ${sources} WORKING_DIRECTORY ${folder})
  add_custom_target(${abi}_${name} ALL DEPENDS ${program})
  add_dependencies(${abi}_${name} mpi_mpifh)
endfunction()

set(fortran mpifort -cpp -fallow-argument-mismatch checks.f90)
# This one also makes calls that Open MPI 4.1 lacks, so it is linked to Plumb.
plumb_foreign_program(openmpi fortran_header ${fortran} -L${CMAKE_LIBRARY_OUTPUT_DIRECTORY}
  header.f90)
plumb_script_test(bindings.languages.openmpi test_languages.py OpenMpi)
set(abis openmpi)
find_program(PLUMB_mpich_mpifort mpifort.mpich)
if(PLUMB_mpich_mpifort)
  list(APPEND abis mpich)
  plumb_foreign_program(mpich fortran_header ${fortran} header.f90)
  plumb_foreign_program(mpich fortran_f08_mpich ${fortran} f08_mpich.f90)
  plumb_script_test(bindings.languages.mpich test_languages.py Mpich)
else()
  message(STATUS "No MPICH, so the tests of its Fortran and C++ programs are left out")
endif()
foreach(abi IN LISTS abis)
  plumb_foreign_program(${abi} fortran_module ${fortran} module_callbacks.f90 module.f90)
  plumb_foreign_program(${abi} fortran_f08 ${fortran} f08.f90)
  plumb_foreign_program(${abi} fortran_spawn ${fortran} spawn.f90)
  plumb_foreign_program(${abi} fortran_leaky mpifort leaky.f90)
  plumb_foreign_program(${abi} cxx_bindings mpicxx cxx_bindings.cpp)
endforeach()
