if(PLUMB_SANITIZE)
  set(sanitize -fsanitize=${PLUMB_SANITIZE})
endif()

# Built against Open MPI, as Debian builds its own programs, so only plumbrun puts them on Plumb.
find_program(PLUMB_OPENMPI_C mpicc.openmpi REQUIRED)
set(folder ${PROJECT_BINARY_DIR}/tests/bin/openmpi)
file(MAKE_DIRECTORY ${folder})
set(programs "")

# plumb_openmpi_program(<name> <source> <flag>...) builds tests/bin/openmpi/<name>.
function(plumb_openmpi_program name source)
  add_custom_command(OUTPUT ${folder}/${name}
    COMMAND ${CMAKE_COMMAND} -E env OMPI_CC=${CMAKE_C_COMPILER} ${PLUMB_OPENMPI_C} -gdwarf-4
      ${sanitize} ${ARGN}
      ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${folder}/${name}
    DEPENDS ${source})
  set(programs ${programs} ${folder}/${name} PARENT_SCOPE)
endfunction()

foreach(name init_finalize dup_free file_open_close planted_leak which_library misbehave)
  plumb_openmpi_program(${name} ${name}.c)
endforeach()
# As conda builds: an RPATH outranks LD_LIBRARY_PATH.
set(rpath -Wl,--disable-new-dtags,-rpath,/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE})
plumb_openmpi_program(with_rpath which_library.c ${rpath})
plumb_openmpi_program(with_rpath.so which_library.c ${rpath} -shared -fPIC)
add_custom_target(openmpi_programs ALL DEPENDS ${programs})
add_dependencies(openmpi_programs mpi mpi_mpifh mpi_cxx plumbrun)

if(NOT PLUMB_SANITIZE)
  foreach(suite InitFinalize DupFree FileOpenClose Checker)
    string(REGEX REPLACE "(.)([A-Z])" "\\1_\\2" name ${suite})
    string(TOLOWER ${name} name)
    plumb_script_test(valgrind.program.${name} test_valgrind.py ${suite})
  endforeach()
endif()
