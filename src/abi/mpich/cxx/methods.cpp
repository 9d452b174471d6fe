// The methods whose arguments do not follow from those of a C function.

#include <algorithm>
#include <vector>

#include "src/abi/common/languages.hpp"
#include "src/abi/mpich/cxx/classes.hpp"

namespace MPI {
namespace {

std::vector<int> integers_of(const bool* flags, int count) {
  return {flags, flags + std::max(count, 0)};
}

std::vector<MPI_Datatype> handles_of(const Datatype* datatypes, int count) {
  std::vector<MPI_Datatype> handles(count);
  std::transform(datatypes, datatypes + count, handles.begin(),
                 [](const Datatype& datatype) { return datatype.handle; });
  return handles;
}

// The caller of Clone owns the object.
template <class Class>
Class& clone_of(const Class& comm) {
  MPI_Comm copy = MPI_COMM_NULL;
  MPI_Comm_dup(comm.handle, &copy);
  return *new Class(copy);
}

}  // namespace

int Datatype::Pack_size(int count, const Comm& comm) const {
  int size = 0;
  MPI_Pack_size(count, handle, comm.handle, &size);
  return size;
}

void Datatype::Pack(const void* inbuf, int count, void* outbuf, int size, int& position,
                    const Comm& comm) const {
  MPI_Pack(inbuf, count, handle, outbuf, size, &position, comm.handle);
}

void Datatype::Unpack(const void* inbuf, int size, void* outbuf, int count, int& position,
                      const Comm& comm) const {
  MPI_Unpack(inbuf, size, &position, outbuf, count, handle, comm.handle);
}

void Datatype::Get_contents(int max_integers, int max_addresses, int max_datatypes, int* integers,
                            MPI_Aint* addresses, Datatype* datatypes) const {
  std::vector handles = handles_of(datatypes, std::max(max_datatypes, 0));
  MPI_Type_get_contents(handle, max_integers, max_addresses, max_datatypes, integers, addresses,
                        handles.data());
  std::ranges::copy(handles, datatypes);
}

void Comm::Alltoallw(const void* sendbuf, const int* sendcounts, const int* sdispls,
                     const Datatype* sendtypes, void* recvbuf, const int* recvcounts,
                     const int* rdispls, const Datatype* recvtypes) const {
  const int peers = plumb_comm_shape(handle).peers;
  MPI_Alltoallw(sendbuf, sendcounts, sdispls,
                handles_of(sendtypes, sendbuf == MPI_IN_PLACE ? 0 : peers).data(), recvbuf,
                recvcounts, rdispls, handles_of(recvtypes, peers).data(), handle);
}

Intercomm Comm::Get_parent() {
  Intercomm parent;
  MPI_Comm_get_parent(&parent.handle);
  return parent;
}

Intercomm Comm::Join(int fd) {
  Intercomm joined;
  MPI_Comm_join(fd, &joined.handle);
  return joined;
}

Nullcomm& Nullcomm::Clone() const { return *new Nullcomm; }
Intercomm& Intercomm::Clone() const { return clone_of(*this); }
Intracomm& Intracomm::Clone() const { return clone_of(*this); }
Graphcomm& Graphcomm::Clone() const { return clone_of(*this); }
Cartcomm& Cartcomm::Clone() const { return clone_of(*this); }

Intracomm Intercomm::Merge(bool high) const {
  Intracomm merged;
  MPI_Intercomm_merge(handle, high, &merged.handle);
  return merged;
}

Graphcomm Intracomm::Create_graph(int nodes, const int* index, const int* edges,
                                  bool reorder) const {
  Graphcomm graph;
  MPI_Graph_create(handle, nodes, index, edges, reorder, &graph.handle);
  return graph;
}

Cartcomm Intracomm::Create_cart(int count, const int* dims, const bool* periods,
                                bool reorder) const {
  Cartcomm grid;
  MPI_Cart_create(handle, count, dims, integers_of(periods, count).data(), reorder, &grid.handle);
  return grid;
}

void Cartcomm::Get_topo(int count, int* dims, bool* periods, int* coords) const {
  std::vector<int> flags(std::max(count, 0));
  MPI_Cart_get(handle, count, dims, flags.data(), coords);
  std::ranges::copy(flags, periods);
}

int Cartcomm::Map(int count, const int* dims, const bool* periods) const {
  int rank = MPI_UNDEFINED;
  MPI_Cart_map(handle, count, dims, integers_of(periods, count).data(), &rank);
  return rank;
}

Cartcomm Cartcomm::Sub(const bool* remain_dims) const {
  int count = 0;
  Cartcomm part;
  if (PMPI_Cartdim_get(handle, &count) == MPI_SUCCESS)
    MPI_Cart_sub(handle, integers_of(remain_dims, count).data(), &part.handle);
  return part;
}

void Comm::Call_errhandler(int code) const { MPI_Comm_call_errhandler(handle, code); }
void Win::Call_errhandler(int code) const { MPI_Win_call_errhandler(handle, code); }
void File::Call_errhandler(int code) const { MPI_File_call_errhandler(handle, code); }

}  // namespace MPI
