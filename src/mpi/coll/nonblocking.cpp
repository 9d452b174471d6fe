#include "src/mpi/coll/api.hpp"
#include "src/mpi/coll/forms.hpp"

namespace plumb::mpi::api {

void Ibarrier(Comm& comm, MPI_Request& request) {
  comm.had_nonblocking_barrier() = true;
  start_collective(comm, request, {Collective::barrier});
}

void Ibcast(void* buffer, int count, MPI_Datatype datatype, int root, Comm& comm,
            MPI_Request& request) {
  start_collective(comm, request, {Collective::bcast, {}, {buffer, count, datatype}, {}, root});
}

void Igather(const void* sendbuf, int sendcount, MPI_Datatype sendtype, void* recvbuf,
             int recvcount, MPI_Datatype recvtype, int root, Comm& comm, MPI_Request& request) {
  start_collective(comm, request,
                   {Collective::gather,
                    {sendbuf, sendcount, sendtype},
                    {recvbuf, recvcount, recvtype},
                    {},
                    root});
}

void Igatherv(const void* sendbuf, int sendcount, MPI_Datatype sendtype, void* recvbuf,
              const int* recvcounts, const int* displs, MPI_Datatype recvtype, int root, Comm& comm,
              MPI_Request& request) {
  start_collective(comm, request,
                   {Collective::gatherv,
                    {sendbuf, sendcount, sendtype},
                    {recvbuf, recvcounts, displs, recvtype},
                    {},
                    root});
}

void Iscatter(const void* sendbuf, int sendcount, MPI_Datatype sendtype, void* recvbuf,
              int recvcount, MPI_Datatype recvtype, int root, Comm& comm, MPI_Request& request) {
  start_collective(comm, request,
                   {Collective::scatter,
                    {sendbuf, sendcount, sendtype},
                    {recvbuf, recvcount, recvtype},
                    {},
                    root});
}

void Iscatterv(const void* sendbuf, const int* sendcounts, const int* displs, MPI_Datatype sendtype,
               void* recvbuf, int recvcount, MPI_Datatype recvtype, int root, Comm& comm,
               MPI_Request& request) {
  start_collective(comm, request,
                   {Collective::scatterv,
                    {sendbuf, sendcounts, displs, sendtype},
                    {recvbuf, recvcount, recvtype},
                    {},
                    root});
}

void Iallgather(const void* sendbuf, int sendcount, MPI_Datatype sendtype, void* recvbuf,
                int recvcount, MPI_Datatype recvtype, Comm& comm, MPI_Request& request) {
  start_collective(
      comm, request,
      {Collective::allgather, {sendbuf, sendcount, sendtype}, {recvbuf, recvcount, recvtype}});
}

void Iallgatherv(const void* sendbuf, int sendcount, MPI_Datatype sendtype, void* recvbuf,
                 const int* recvcounts, const int* displs, MPI_Datatype recvtype, Comm& comm,
                 MPI_Request& request) {
  start_collective(comm, request,
                   {Collective::allgatherv,
                    {sendbuf, sendcount, sendtype},
                    {recvbuf, recvcounts, displs, recvtype}});
}

void Ialltoall(const void* sendbuf, int sendcount, MPI_Datatype sendtype, void* recvbuf,
               int recvcount, MPI_Datatype recvtype, Comm& comm, MPI_Request& request) {
  start_collective(
      comm, request,
      {Collective::alltoall, {sendbuf, sendcount, sendtype}, {recvbuf, recvcount, recvtype}});
}

void Ialltoallv(const void* sendbuf, const int* sendcounts, const int* sdispls,
                MPI_Datatype sendtype, void* recvbuf, const int* recvcounts, const int* rdispls,
                MPI_Datatype recvtype, Comm& comm, MPI_Request& request) {
  start_collective(comm, request,
                   {Collective::alltoallv,
                    {sendbuf, sendcounts, sdispls, sendtype},
                    {recvbuf, recvcounts, rdispls, recvtype}});
}

void Ialltoallw(const void* sendbuf, const int* sendcounts, const int* sdispls,
                const MPI_Datatype* sendtypes, void* recvbuf, const int* recvcounts,
                const int* rdispls, const MPI_Datatype* recvtypes, Comm& comm,
                MPI_Request& request) {
  start_collective(comm, request,
                   {Collective::alltoallw,
                    {sendbuf, sendcounts, sdispls, sendtypes},
                    {recvbuf, recvcounts, rdispls, recvtypes}});
}

void Ireduce(const void* sendbuf, void* recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
             int root, Comm& comm, MPI_Request& request) {
  start_collective(
      comm, request,
      {Collective::reduce, {sendbuf, count, datatype}, {recvbuf, count, datatype}, op, root});
}

// Most often small, so flattened: it then keeps only the checks and branches that apply to it.
[[gnu::flatten]] void Iallreduce(const void* sendbuf, void* recvbuf, int count,
                                 MPI_Datatype datatype, MPI_Op op, Comm& comm,
                                 MPI_Request& request) {
  start_collective(
      comm, request,
      {Collective::allreduce, {sendbuf, count, datatype}, {recvbuf, count, datatype}, op});
}

void Ireduce_scatter(const void* sendbuf, void* recvbuf, const int* recvcounts,
                     MPI_Datatype datatype, MPI_Op op, Comm& comm, MPI_Request& request) {
  start_collective(comm, request,
                   {Collective::reduce_scatter,
                    {sendbuf, recvcounts, nullptr, datatype},
                    {recvbuf, recvcounts, nullptr, datatype},
                    op});
}

void Ireduce_scatter_block(const void* sendbuf, void* recvbuf, int recvcount, MPI_Datatype datatype,
                           MPI_Op op, Comm& comm, MPI_Request& request) {
  start_collective(comm, request,
                   {Collective::reduce_scatter_block,
                    {sendbuf, recvcount, datatype},
                    {recvbuf, recvcount, datatype},
                    op});
}

void Iscan(const void* sendbuf, void* recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
           Comm& comm, MPI_Request& request) {
  start_collective(comm, request,
                   {Collective::scan, {sendbuf, count, datatype}, {recvbuf, count, datatype}, op});
}

void Iexscan(const void* sendbuf, void* recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
             Comm& comm, MPI_Request& request) {
  start_collective(
      comm, request,
      {Collective::exscan, {sendbuf, count, datatype}, {recvbuf, count, datatype}, op});
}

void Ineighbor_allgather(const void* sendbuf, int sendcount, MPI_Datatype sendtype, void* recvbuf,
                         int recvcount, MPI_Datatype recvtype, Comm& comm, MPI_Request& request) {
  start_collective(comm, request,
                   {Collective::neighbor_allgather,
                    {sendbuf, sendcount, sendtype},
                    {recvbuf, recvcount, recvtype}});
}

void Ineighbor_allgatherv(const void* sendbuf, int sendcount, MPI_Datatype sendtype, void* recvbuf,
                          const int* recvcounts, const int* displs, MPI_Datatype recvtype,
                          Comm& comm, MPI_Request& request) {
  start_collective(comm, request,
                   {Collective::neighbor_allgatherv,
                    {sendbuf, sendcount, sendtype},
                    {recvbuf, recvcounts, displs, recvtype}});
}

void Ineighbor_alltoall(const void* sendbuf, int sendcount, MPI_Datatype sendtype, void* recvbuf,
                        int recvcount, MPI_Datatype recvtype, Comm& comm, MPI_Request& request) {
  start_collective(comm, request,
                   {Collective::neighbor_alltoall,
                    {sendbuf, sendcount, sendtype},
                    {recvbuf, recvcount, recvtype}});
}

void Ineighbor_alltoallv(const void* sendbuf, const int* sendcounts, const int* sdispls,
                         MPI_Datatype sendtype, void* recvbuf, const int* recvcounts,
                         const int* rdispls, MPI_Datatype recvtype, Comm& comm,
                         MPI_Request& request) {
  start_collective(comm, request,
                   {Collective::neighbor_alltoallv,
                    {sendbuf, sendcounts, sdispls, sendtype},
                    {recvbuf, recvcounts, rdispls, recvtype}});
}

void Ineighbor_alltoallw(const void* sendbuf, const int* sendcounts, const MPI_Aint* sdispls,
                         const MPI_Datatype* sendtypes, void* recvbuf, const int* recvcounts,
                         const MPI_Aint* rdispls, const MPI_Datatype* recvtypes, Comm& comm,
                         MPI_Request& request) {
  start_collective(comm, request,
                   {Collective::neighbor_alltoallw,
                    {sendbuf, sendcounts, sdispls, sendtypes},
                    {recvbuf, recvcounts, rdispls, recvtypes}});
}

}  // namespace plumb::mpi::api
