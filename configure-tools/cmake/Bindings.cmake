# Runs the generator of the entry points, the headers and the core's constants.
block()
  set(generated ${PROJECT_BINARY_DIR}/generated)
  file(GLOB inputs CONFIGURE_DEPENDS configure-tools/bindings/*.py configure-tools/bindings/*.txt
    src/abi/*/*.h.in)
  file(GLOB chapters CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} src/mpi/*/api.hpp)
  list(APPEND chapters src/mpi/request/completion.hpp src/abi/common/api.hpp)

  set(products mpi/constants.hpp mpi/collectives.hpp mpi/collectives.inc abi/unsupported.hpp
    abi/openmpi/prototypes.h abi/openmpi/fortran.cpp abi/mpich/fortran.cpp abi/mpich/f08.cpp
    abi/mpich/f08_names.hpp abi/mpich/modules.inc abi/mpich/cxx.cpp abi/mpich/cxx_methods.hpp)
  foreach(abi openmpi mpich standard)
    list(APPEND products abi/${abi}/entries.cpp abi/${abi}/own_values.hpp abi/${abi}/include/mpi.h)
  endforeach()
  list(TRANSFORM products PREPEND ${generated}/)

  add_custom_command(OUTPUT ${generated}/stamp BYPRODUCTS ${products}
    COMMAND ${Python3_EXECUTABLE} -B ${PROJECT_SOURCE_DIR}/configure-tools/bindings/generate.py
      ${PROJECT_SOURCE_DIR} ${generated} ${chapters}
    COMMAND ${CMAKE_COMMAND} -E touch ${generated}/stamp
    DEPENDS ${inputs} ${chapters}
    COMMENT "Generating the MPI entry points")
  add_custom_target(plumb_generate_bindings DEPENDS ${generated}/stamp)

  # For whoever includes a generated header.
  add_library(plumb_bindings INTERFACE)
  target_include_directories(plumb_bindings INTERFACE ${PROJECT_SOURCE_DIR} ${generated})
  add_dependencies(plumb_bindings plumb_generate_bindings)
endblock()
