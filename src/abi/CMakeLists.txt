# The libraries that applications load: a front for each ABI, and its Fortran and C++ libraries.
set(generated ${PROJECT_BINARY_DIR}/generated/abi)

# plumb_abi_library(<target> <exports.map> FILES <name>... SOURCES <source>... [NEEDS <name>...])
# compiles <target>_objects, and links them under each file name, which is also the soname. The Nth
# file needs the Nth of NEEDS. The first is <target>, and the linker finds it as -l<target>.
# Programs copy the predefined objects, so no reference to data may be bound at link time. None may
# be unloaded: an exit handler, or a callback that the core holds, can still point into it.
function(plumb_abi_library target exports)
  cmake_parse_arguments(PARSE_ARGV 2 library "" "" "FILES;SOURCES;NEEDS")
  add_library(${target}_objects OBJECT ${library_SOURCES} static_objects.cpp)
  target_link_libraries(${target}_objects PRIVATE plumb_mpi)
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/${exports})
  foreach(file needed IN ZIP_LISTS library_FILES library_NEEDS)
    string(REGEX MATCH "^lib(.*)\\.so\\.(.*)$" parts ${file})
    if(TARGET ${target})
      add_library(${file} SHARED)
      set_target_properties(${file} PROPERTIES PREFIX "" SUFFIX "")
      set(linked ${file})
    else()
      add_library(${target} SHARED)
      set_target_properties(${target} PROPERTIES SOVERSION ${CMAKE_MATCH_2})
      set(linked ${target})
    endif()
    target_link_libraries(${linked} PRIVATE ${target}_objects ${needed} plumb_mpi)
    target_link_options(${linked} PRIVATE
      LINKER:-z,defs LINKER:-z,nodelete LINKER:--as-needed LINKER:--version-script=${exports}
      LINKER:--wrap=__cxa_atexit)
    set_target_properties(${linked} PROPERTIES LINK_DEPENDS ${exports} INSTALL_RPATH $ORIGIN)
    set_property(GLOBAL APPEND PROPERTY PLUMB_ABI_LIBRARIES ${linked})
  endforeach()
endfunction()

function(plumb_front abi target)
  plumb_sources(sources src/abi/common src/abi/${abi})
  plumb_abi_library(${target} common/exports.map FILES ${ARGN}
    SOURCES ${sources} ${generated}/${abi}/entries.cpp)
  target_include_directories(${target}_objects PRIVATE ${abi} ${generated}/${abi})
endfunction()

function(plumb_fortran_library abi target)
  plumb_sources(sources src/abi/fortran src/abi/${abi}/fortran)
  plumb_abi_library(${target} fortran/exports.map ${ARGN}
    SOURCES ${sources} ${generated}/${abi}/fortran.cpp)
  target_include_directories(${target}_objects PRIVATE
    ${abi}/fortran ${generated}/${abi} ${generated}/${abi}/include)
endfunction()

plumb_front(openmpi mpi libmpi.so.40)
plumb_fortran_library(openmpi mpi_mpifh FILES libmpi_mpifh.so.40 NEEDS mpi)
# Debian has the first names for MPICH's libraries, and everybody else the second.
plumb_front(mpich mpich libmpich.so.12 libmpi.so.12)
plumb_fortran_library(mpich mpichfort FILES libmpichfort.so.12 libmpifort.so.12
  NEEDS mpich libmpi.so.12)
target_sources(mpichfort_objects PRIVATE ${generated}/mpich/f08.cpp)
plumb_sources(sources src/abi/mpich/cxx)
plumb_abi_library(mpichcxx mpich/cxx/exports.map FILES libmpichcxx.so.12 libmpicxx.so.12
  NEEDS mpich libmpi.so.12 SOURCES ${sources} ${generated}/mpich/cxx.cpp)
target_include_directories(mpichcxx_objects PRIVATE ${generated}/mpich ${generated}/mpich/include)
plumb_front(standard mpi_abi libmpi_abi.so.1)

# The headers that plumbcc --abi builds with.
file(MAKE_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/include)
foreach(abi mpich standard)
  file(CREATE_LINK ../../../generated/abi/${abi}/include
    ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/include/${abi} SYMBOLIC)
  install(FILES ${generated}/${abi}/include/mpi.h DESTINATION lib/plumb/include/${abi})
endforeach()

# The classes of namespace MPI are in Open MPI's headers, which mark none of them for export.
plumb_sources(sources src/abi/openmpi/cxx)
plumb_abi_library(mpi_cxx openmpi/cxx/exports.map FILES libmpi_cxx.so.40 NEEDS mpi SOURCES ${sources})
target_include_directories(mpi_cxx_objects SYSTEM PRIVATE ${PLUMB_MPI_INCLUDE})
set_target_properties(mpi_cxx_objects PROPERTIES CXX_VISIBILITY_PRESET default)
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  # It emits only one of the two constructors of an abstract class, and Open MPI exports both.
  foreach(parameters Ev ERKNS_9Comm_NullE)
    target_link_options(mpi_cxx PRIVATE
      LINKER:--defsym=_ZN3MPI4CommC1${parameters}=_ZN3MPI4CommC2${parameters})
  endforeach()
endif()
