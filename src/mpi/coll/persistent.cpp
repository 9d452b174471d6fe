#include "src/mpi/coll/api.hpp"
#include "src/mpi/coll/forms.hpp"

namespace plumb::mpi::api {

void Barrier_init(Comm& comm, Info* info, MPI_Request& request) {
  init_collective(comm, info, request, {Collective::barrier});
}

void Bcast_init(void* buffer, int count, MPI_Datatype datatype, int root, Comm& comm, Info* info,
                MPI_Request& request) {
  init_collective(comm, info, request,
                  {Collective::bcast, {}, {buffer, count, datatype}, {}, root});
}

void Gather_init(const void* sendbuf, int sendcount, MPI_Datatype sendtype, void* recvbuf,
                 int recvcount, MPI_Datatype recvtype, int root, Comm& comm, Info* info,
                 MPI_Request& request) {
  init_collective(comm, info, request,
                  {Collective::gather,
                   {sendbuf, sendcount, sendtype},
                   {recvbuf, recvcount, recvtype},
                   {},
                   root});
}

void Gatherv_init(const void* sendbuf, int sendcount, MPI_Datatype sendtype, void* recvbuf,
                  const int* recvcounts, const int* displs, MPI_Datatype recvtype, int root,
                  Comm& comm, Info* info, MPI_Request& request) {
  init_collective(comm, info, request,
                  {Collective::gatherv,
                   {sendbuf, sendcount, sendtype},
                   {recvbuf, recvcounts, displs, recvtype},
                   {},
                   root});
}

void Scatter_init(const void* sendbuf, int sendcount, MPI_Datatype sendtype, void* recvbuf,
                  int recvcount, MPI_Datatype recvtype, int root, Comm& comm, Info* info,
                  MPI_Request& request) {
  init_collective(comm, info, request,
                  {Collective::scatter,
                   {sendbuf, sendcount, sendtype},
                   {recvbuf, recvcount, recvtype},
                   {},
                   root});
}

void Scatterv_init(const void* sendbuf, const int* sendcounts, const int* displs,
                   MPI_Datatype sendtype, void* recvbuf, int recvcount, MPI_Datatype recvtype,
                   int root, Comm& comm, Info* info, MPI_Request& request) {
  init_collective(comm, info, request,
                  {Collective::scatterv,
                   {sendbuf, sendcounts, displs, sendtype},
                   {recvbuf, recvcount, recvtype},
                   {},
                   root});
}

void Allgather_init(const void* sendbuf, int sendcount, MPI_Datatype sendtype, void* recvbuf,
                    int recvcount, MPI_Datatype recvtype, Comm& comm, Info* info,
                    MPI_Request& request) {
  init_collective(
      comm, info, request,
      {Collective::allgather, {sendbuf, sendcount, sendtype}, {recvbuf, recvcount, recvtype}});
}

void Allgatherv_init(const void* sendbuf, int sendcount, MPI_Datatype sendtype, void* recvbuf,
                     const int* recvcounts, const int* displs, MPI_Datatype recvtype, Comm& comm,
                     Info* info, MPI_Request& request) {
  init_collective(comm, info, request,
                  {Collective::allgatherv,
                   {sendbuf, sendcount, sendtype},
                   {recvbuf, recvcounts, displs, recvtype}});
}

void Alltoall_init(const void* sendbuf, int sendcount, MPI_Datatype sendtype, void* recvbuf,
                   int recvcount, MPI_Datatype recvtype, Comm& comm, Info* info,
                   MPI_Request& request) {
  init_collective(
      comm, info, request,
      {Collective::alltoall, {sendbuf, sendcount, sendtype}, {recvbuf, recvcount, recvtype}});
}

void Alltoallv_init(const void* sendbuf, const int* sendcounts, const int* sdispls,
                    MPI_Datatype sendtype, void* recvbuf, const int* recvcounts, const int* rdispls,
                    MPI_Datatype recvtype, Comm& comm, Info* info, MPI_Request& request) {
  init_collective(comm, info, request,
                  {Collective::alltoallv,
                   {sendbuf, sendcounts, sdispls, sendtype},
                   {recvbuf, recvcounts, rdispls, recvtype}});
}

void Alltoallw_init(const void* sendbuf, const int* sendcounts, const int* sdispls,
                    const MPI_Datatype* sendtypes, void* recvbuf, const int* recvcounts,
                    const int* rdispls, const MPI_Datatype* recvtypes, Comm& comm, Info* info,
                    MPI_Request& request) {
  init_collective(comm, info, request,
                  {Collective::alltoallw,
                   {sendbuf, sendcounts, sdispls, sendtypes},
                   {recvbuf, recvcounts, rdispls, recvtypes}});
}

void Reduce_init(const void* sendbuf, void* recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                 int root, Comm& comm, Info* info, MPI_Request& request) {
  init_collective(
      comm, info, request,
      {Collective::reduce, {sendbuf, count, datatype}, {recvbuf, count, datatype}, op, root});
}

void Allreduce_init(const void* sendbuf, void* recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                    Comm& comm, Info* info, MPI_Request& request) {
  init_collective(
      comm, info, request,
      {Collective::allreduce, {sendbuf, count, datatype}, {recvbuf, count, datatype}, op});
}

void Reduce_scatter_init(const void* sendbuf, void* recvbuf, const int* recvcounts,
                         MPI_Datatype datatype, MPI_Op op, Comm& comm, Info* info,
                         MPI_Request& request) {
  init_collective(comm, info, request,
                  {Collective::reduce_scatter,
                   {sendbuf, recvcounts, nullptr, datatype},
                   {recvbuf, recvcounts, nullptr, datatype},
                   op});
}

void Reduce_scatter_block_init(const void* sendbuf, void* recvbuf, int recvcount,
                               MPI_Datatype datatype, MPI_Op op, Comm& comm, Info* info,
                               MPI_Request& request) {
  init_collective(comm, info, request,
                  {Collective::reduce_scatter_block,
                   {sendbuf, recvcount, datatype},
                   {recvbuf, recvcount, datatype},
                   op});
}

void Scan_init(const void* sendbuf, void* recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
               Comm& comm, Info* info, MPI_Request& request) {
  init_collective(comm, info, request,
                  {Collective::scan, {sendbuf, count, datatype}, {recvbuf, count, datatype}, op});
}

void Exscan_init(const void* sendbuf, void* recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                 Comm& comm, Info* info, MPI_Request& request) {
  init_collective(comm, info, request,
                  {Collective::exscan, {sendbuf, count, datatype}, {recvbuf, count, datatype}, op});
}

void Neighbor_allgather_init(const void* sendbuf, int sendcount, MPI_Datatype sendtype,
                             void* recvbuf, int recvcount, MPI_Datatype recvtype, Comm& comm,
                             Info* info, MPI_Request& request) {
  init_collective(comm, info, request,
                  {Collective::neighbor_allgather,
                   {sendbuf, sendcount, sendtype},
                   {recvbuf, recvcount, recvtype}});
}

void Neighbor_allgatherv_init(const void* sendbuf, int sendcount, MPI_Datatype sendtype,
                              void* recvbuf, const int* recvcounts, const int* displs,
                              MPI_Datatype recvtype, Comm& comm, Info* info, MPI_Request& request) {
  init_collective(comm, info, request,
                  {Collective::neighbor_allgatherv,
                   {sendbuf, sendcount, sendtype},
                   {recvbuf, recvcounts, displs, recvtype}});
}

void Neighbor_alltoall_init(const void* sendbuf, int sendcount, MPI_Datatype sendtype,
                            void* recvbuf, int recvcount, MPI_Datatype recvtype, Comm& comm,
                            Info* info, MPI_Request& request) {
  init_collective(comm, info, request,
                  {Collective::neighbor_alltoall,
                   {sendbuf, sendcount, sendtype},
                   {recvbuf, recvcount, recvtype}});
}

void Neighbor_alltoallv_init(const void* sendbuf, const int* sendcounts, const int* sdispls,
                             MPI_Datatype sendtype, void* recvbuf, const int* recvcounts,
                             const int* rdispls, MPI_Datatype recvtype, Comm& comm, Info* info,
                             MPI_Request& request) {
  init_collective(comm, info, request,
                  {Collective::neighbor_alltoallv,
                   {sendbuf, sendcounts, sdispls, sendtype},
                   {recvbuf, recvcounts, rdispls, recvtype}});
}

void Neighbor_alltoallw_init(const void* sendbuf, const int* sendcounts, const MPI_Aint* sdispls,
                             const MPI_Datatype* sendtypes, void* recvbuf, const int* recvcounts,
                             const MPI_Aint* rdispls, const MPI_Datatype* recvtypes, Comm& comm,
                             Info* info, MPI_Request& request) {
  init_collective(comm, info, request,
                  {Collective::neighbor_alltoallw,
                   {sendbuf, sendcounts, sdispls, sendtypes},
                   {recvbuf, recvcounts, rdispls, recvtypes}});
}

}  // namespace plumb::mpi::api
