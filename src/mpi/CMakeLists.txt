# An object library, so that each chapter's Extension is linked though nothing names it.
plumb_tree_sources(sources src/mpi)
add_library(plumb_mpi OBJECT ${sources})
target_link_libraries(plumb_mpi PUBLIC plumb_shared plumb_mpi_header)
