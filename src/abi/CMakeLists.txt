# The libraries that applications load, and the generator that writes their entry points.
set(generated ${PROJECT_BINARY_DIR}/generated/abi)
file(GLOB generator CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/configure-tools/bindings/*.py
  ${PROJECT_SOURCE_DIR}/configure-tools/bindings/*.txt)
file(GLOB chapters CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  ${PROJECT_SOURCE_DIR}/src/mpi/*/api.hpp)
list(APPEND chapters src/abi/c/api.hpp)
list(TRANSFORM chapters PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE chapter_paths)
list(TRANSFORM chapters REPLACE "^.*/([^/]+)/api.hpp$" "${generated}/entries_\\1.cpp"
  OUTPUT_VARIABLE c_entries)
list(APPEND c_entries ${generated}/conversions.cpp ${generated}/unsupported.cpp)

add_custom_command(OUTPUT ${generated}/stamp
  BYPRODUCTS ${c_entries} ${generated}/prototypes.hpp ${generated}/unsupported.hpp
    ${generated}/fortran.cpp
  COMMAND ${Python3_EXECUTABLE} -B ${PROJECT_SOURCE_DIR}/configure-tools/bindings/generate.py
    ${PROJECT_SOURCE_DIR} ${generated} ${chapters}
  COMMAND ${CMAKE_COMMAND} -E touch ${generated}/stamp
  DEPENDS ${generator} ${chapter_paths}
  COMMENT "Generating the MPI entry points")
add_custom_target(plumb_generate_bindings DEPENDS ${generated}/stamp)

# For whoever includes a generated header.
add_library(plumb_bindings INTERFACE)
target_include_directories(plumb_bindings INTERFACE ${PROJECT_SOURCE_DIR}
  ${PROJECT_BINARY_DIR}/generated)
add_dependencies(plumb_bindings plumb_generate_bindings)

# plumb_abi_library(<target> <folder> <generated source>...) exports what the folder's exports.map
# lists. Programs copy the predefined objects, so no reference to data may be bound at link time.
# None may be unloaded: an exit handler, or a callback that libmpi holds, can still point into it.
# static_objects.hpp says why __cxa_atexit is wrapped.
function(plumb_abi_library target folder)
  plumb_sources(sources src/abi/${folder})
  add_library(${target} SHARED ${sources} static_objects.cpp ${ARGN})
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/exports.map)
  target_link_libraries(${target} PRIVATE plumb_bindings)
  target_link_options(${target} PRIVATE
    LINKER:-z,defs LINKER:-z,nodelete LINKER:--as-needed LINKER:--version-script=${exports}
    LINKER:--wrap=__cxa_atexit)
  set_target_properties(${target} PROPERTIES SOVERSION 40 LINK_DEPENDS ${exports})
endfunction()

plumb_abi_library(mpi c ${c_entries})
target_link_libraries(mpi PRIVATE plumb_mpi)

plumb_abi_library(mpi_mpifh fortran ${generated}/fortran.cpp)
target_link_libraries(mpi_mpifh PRIVATE mpi plumb_mpi_header)

# The classes of namespace MPI are in Open MPI's headers, which mark none of them for export.
plumb_abi_library(mpi_cxx cxx)
target_link_libraries(mpi_cxx PRIVATE mpi)
target_include_directories(mpi_cxx SYSTEM PRIVATE ${PLUMB_MPI_INCLUDE})
set_target_properties(mpi_cxx PROPERTIES CXX_VISIBILITY_PRESET default)
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  # It emits only one of the two constructors of an abstract class, and Open MPI exports both.
  foreach(parameters Ev ERKNS_9Comm_NullE)
    target_link_options(mpi_cxx PRIVATE
      LINKER:--defsym=_ZN3MPI4CommC1${parameters}=_ZN3MPI4CommC2${parameters})
  endforeach()
endif()

set_target_properties(mpi mpi_mpifh mpi_cxx PROPERTIES INSTALL_RPATH $ORIGIN)
