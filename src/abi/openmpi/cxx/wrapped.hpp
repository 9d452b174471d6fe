#pragma once

#include <mpi.h>

// Each calls `use` with the C++ object for a C handle, and returns its result.
namespace plumb::cxx {

template <class Use>
auto with_object(MPI_Datatype handle, Use use) {
  MPI::Datatype datatype(handle);
  return use(datatype);
}

template <class Use>
auto with_object(MPI_Win handle, Use use) {
  MPI::Win window(handle);
  return use(window);
}

template <class Use>
auto with_object(MPI_File handle, Use use) {
  MPI::File file(handle);
  return use(file);
}

// MPI::Comm is abstract, and a callback may ask which kind it has been given.
template <class Use>
auto with_object(MPI_Comm handle, Use use) {
  const auto as = [&](auto comm) { return use(comm); };
  if (handle == MPI_COMM_NULL) return as(MPI::Intracomm());
  int is_inter = 0;
  PMPI_Comm_test_inter(handle, &is_inter);
  if (is_inter) return as(MPI::Intercomm(handle));
  int topology = MPI_UNDEFINED;
  PMPI_Topo_test(handle, &topology);
  if (topology == MPI_CART) return as(MPI::Cartcomm(handle));
  if (topology == MPI_GRAPH) return as(MPI::Graphcomm(handle));
  return as(MPI::Intracomm(handle));
}

}  // namespace plumb::cxx
