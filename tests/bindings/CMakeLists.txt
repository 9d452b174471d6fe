plumb_script_test(bindings.abi test_abi.py)
plumb_script_test(bindings.generator test_generator.py)
plumb_script_test(bindings.coverage test_coverage.py)

# These programs are built against Open MPI, as Debian builds its own. A sanitizer's library would
# have to be loaded before them, so the sanitized builds leave them out.
if(PLUMB_SANITIZE)
  return()
endif()
find_program(PLUMB_OPENMPI_FORTRAN mpifort.openmpi REQUIRED)
find_program(PLUMB_OPENMPI_CXX mpicxx.openmpi REQUIRED)

# plumb_foreign_program(<name> <compiler> <source>...) builds tests/bin/<name>.
function(plumb_foreign_program name compiler)
  set(program ${PROJECT_BINARY_DIR}/tests/bin/${name})
  list(TRANSFORM ARGN PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
  # A folder each, because the Fortran programs write module files of the same name.
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${name} ${PROJECT_BINARY_DIR}/tests/bin)
  add_custom_command(OUTPUT ${program} COMMAND ${compiler} -g -w ${ARGN} -o ${program}
    DEPENDS ${ARGN} WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${name})
  add_custom_target(${name} ALL DEPENDS ${program})
  add_dependencies(${name} mpi_mpifh mpi_cxx)
endfunction()

set(fortran ${PLUMB_OPENMPI_FORTRAN} -fallow-argument-mismatch)
# This one also makes calls that Open MPI 4.1 lacks, so it is linked to Plumb.
plumb_foreign_program(fortran_header "${fortran};-L${CMAKE_LIBRARY_OUTPUT_DIRECTORY}"
  checks.f90 header.f90)
plumb_foreign_program(fortran_module "${fortran}" checks.f90 module_callbacks.f90 module.f90)
plumb_foreign_program(fortran_f08 "${fortran}" checks.f90 f08.f90)
plumb_foreign_program(fortran_spawn "${fortran}" checks.f90 spawn.f90)
plumb_foreign_program(fortran_leaky "${fortran}" leaky.f90)
plumb_foreign_program(cxx_bindings ${PLUMB_OPENMPI_CXX} cxx_bindings.cpp)
plumb_script_test(bindings.languages test_languages.py)
