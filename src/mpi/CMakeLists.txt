# MPI's semantics, once for all of a process's fronts. It is private: its exports change with every
# build. last_destructors.hpp says why __cxa_atexit is wrapped.
plumb_tree_sources(sources src/mpi)
add_library(plumb_mpi SHARED ${sources} ${PROJECT_SOURCE_DIR}/src/abi/static_objects.cpp)
target_link_libraries(plumb_mpi PUBLIC plumb_shared plumb_bindings)
target_compile_options(plumb_mpi PRIVATE -fno-semantic-interposition)
set(exports ${PROJECT_SOURCE_DIR}/src/instance/exports.map)
target_link_options(plumb_mpi PRIVATE LINKER:-z,defs LINKER:-z,nodelete LINKER:--as-needed
  LINKER:-Bsymbolic LINKER:--version-script=${exports} LINKER:--wrap=__cxa_atexit)
set_target_properties(plumb_mpi PROPERTIES CXX_VISIBILITY_PRESET default LINK_DEPENDS ${exports}
  INSTALL_RPATH $ORIGIN)
