#include "src/mpi/coll/api.hpp"
#include "src/mpi/coll/forms.hpp"
#include "src/mpi/coll/plain.hpp"

namespace plumb::mpi::api {

[[gnu::flatten]] void Barrier(Comm& comm) {
  if (plain::barrier(comm)) return;
  perform_collective(comm, {Collective::barrier});
}

[[gnu::flatten]] void Bcast(void* buffer, int count, MPI_Datatype datatype, int root, Comm& comm) {
  if (plain::bcast(buffer, count, datatype, root, comm)) return;
  perform_collective(comm, {Collective::bcast, {}, {buffer, count, datatype}, {}, root});
}

void Gather(const void* sendbuf, int sendcount, MPI_Datatype sendtype, void* recvbuf, int recvcount,
            MPI_Datatype recvtype, int root, Comm& comm) {
  perform_collective(comm, {Collective::gather,
                            {sendbuf, sendcount, sendtype},
                            {recvbuf, recvcount, recvtype},
                            {},
                            root});
}

void Gatherv(const void* sendbuf, int sendcount, MPI_Datatype sendtype, void* recvbuf,
             const int* recvcounts, const int* displs, MPI_Datatype recvtype, int root,
             Comm& comm) {
  perform_collective(comm, {Collective::gatherv,
                            {sendbuf, sendcount, sendtype},
                            {recvbuf, recvcounts, displs, recvtype},
                            {},
                            root});
}

void Scatter(const void* sendbuf, int sendcount, MPI_Datatype sendtype, void* recvbuf,
             int recvcount, MPI_Datatype recvtype, int root, Comm& comm) {
  perform_collective(comm, {Collective::scatter,
                            {sendbuf, sendcount, sendtype},
                            {recvbuf, recvcount, recvtype},
                            {},
                            root});
}

void Scatterv(const void* sendbuf, const int* sendcounts, const int* displs, MPI_Datatype sendtype,
              void* recvbuf, int recvcount, MPI_Datatype recvtype, int root, Comm& comm) {
  perform_collective(comm, {Collective::scatterv,
                            {sendbuf, sendcounts, displs, sendtype},
                            {recvbuf, recvcount, recvtype},
                            {},
                            root});
}

[[gnu::flatten]] void Allgather(const void* sendbuf, int sendcount, MPI_Datatype sendtype,
                                void* recvbuf, int recvcount, MPI_Datatype recvtype, Comm& comm) {
  if (plain::exchange(Collective::allgather, {sendbuf, sendcount, sendtype},
                      {recvbuf, recvcount, recvtype}, comm))
    return;
  perform_collective(
      comm,
      {Collective::allgather, {sendbuf, sendcount, sendtype}, {recvbuf, recvcount, recvtype}});
}

void Allgatherv(const void* sendbuf, int sendcount, MPI_Datatype sendtype, void* recvbuf,
                const int* recvcounts, const int* displs, MPI_Datatype recvtype, Comm& comm) {
  perform_collective(comm, {Collective::allgatherv,
                            {sendbuf, sendcount, sendtype},
                            {recvbuf, recvcounts, displs, recvtype}});
}

[[gnu::flatten]] void Alltoall(const void* sendbuf, int sendcount, MPI_Datatype sendtype,
                               void* recvbuf, int recvcount, MPI_Datatype recvtype, Comm& comm) {
  if (plain::exchange(Collective::alltoall, {sendbuf, sendcount, sendtype},
                      {recvbuf, recvcount, recvtype}, comm))
    return;
  perform_collective(
      comm, {Collective::alltoall, {sendbuf, sendcount, sendtype}, {recvbuf, recvcount, recvtype}});
}

void Alltoallv(const void* sendbuf, const int* sendcounts, const int* sdispls,
               MPI_Datatype sendtype, void* recvbuf, const int* recvcounts, const int* rdispls,
               MPI_Datatype recvtype, Comm& comm) {
  perform_collective(comm, {Collective::alltoallv,
                            {sendbuf, sendcounts, sdispls, sendtype},
                            {recvbuf, recvcounts, rdispls, recvtype}});
}

void Alltoallw(const void* sendbuf, const int* sendcounts, const int* sdispls,
               const MPI_Datatype* sendtypes, void* recvbuf, const int* recvcounts,
               const int* rdispls, const MPI_Datatype* recvtypes, Comm& comm) {
  perform_collective(comm, {Collective::alltoallw,
                            {sendbuf, sendcounts, sdispls, sendtypes},
                            {recvbuf, recvcounts, rdispls, recvtypes}});
}

void Reduce(const void* sendbuf, void* recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
            int root, Comm& comm) {
  perform_collective(
      comm, {Collective::reduce, {sendbuf, count, datatype}, {recvbuf, count, datatype}, op, root});
}

[[gnu::flatten]] void Allreduce(const void* sendbuf, void* recvbuf, int count,
                                MPI_Datatype datatype, MPI_Op op, Comm& comm) {
  if (plain::allreduce(sendbuf, recvbuf, count, datatype, op, comm)) return;
  perform_collective(
      comm, {Collective::allreduce, {sendbuf, count, datatype}, {recvbuf, count, datatype}, op});
}

void Reduce_scatter(const void* sendbuf, void* recvbuf, const int* recvcounts,
                    MPI_Datatype datatype, MPI_Op op, Comm& comm) {
  perform_collective(comm, {Collective::reduce_scatter,
                            {sendbuf, recvcounts, nullptr, datatype},
                            {recvbuf, recvcounts, nullptr, datatype},
                            op});
}

void Reduce_scatter_block(const void* sendbuf, void* recvbuf, int recvcount, MPI_Datatype datatype,
                          MPI_Op op, Comm& comm) {
  perform_collective(comm, {Collective::reduce_scatter_block,
                            {sendbuf, recvcount, datatype},
                            {recvbuf, recvcount, datatype},
                            op});
}

void Scan(const void* sendbuf, void* recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
          Comm& comm) {
  perform_collective(
      comm, {Collective::scan, {sendbuf, count, datatype}, {recvbuf, count, datatype}, op});
}

void Exscan(const void* sendbuf, void* recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
            Comm& comm) {
  perform_collective(
      comm, {Collective::exscan, {sendbuf, count, datatype}, {recvbuf, count, datatype}, op});
}

void Neighbor_allgather(const void* sendbuf, int sendcount, MPI_Datatype sendtype, void* recvbuf,
                        int recvcount, MPI_Datatype recvtype, Comm& comm) {
  perform_collective(comm, {Collective::neighbor_allgather,
                            {sendbuf, sendcount, sendtype},
                            {recvbuf, recvcount, recvtype}});
}

void Neighbor_allgatherv(const void* sendbuf, int sendcount, MPI_Datatype sendtype, void* recvbuf,
                         const int* recvcounts, const int* displs, MPI_Datatype recvtype,
                         Comm& comm) {
  perform_collective(comm, {Collective::neighbor_allgatherv,
                            {sendbuf, sendcount, sendtype},
                            {recvbuf, recvcounts, displs, recvtype}});
}

void Neighbor_alltoall(const void* sendbuf, int sendcount, MPI_Datatype sendtype, void* recvbuf,
                       int recvcount, MPI_Datatype recvtype, Comm& comm) {
  perform_collective(comm, {Collective::neighbor_alltoall,
                            {sendbuf, sendcount, sendtype},
                            {recvbuf, recvcount, recvtype}});
}

void Neighbor_alltoallv(const void* sendbuf, const int* sendcounts, const int* sdispls,
                        MPI_Datatype sendtype, void* recvbuf, const int* recvcounts,
                        const int* rdispls, MPI_Datatype recvtype, Comm& comm) {
  perform_collective(comm, {Collective::neighbor_alltoallv,
                            {sendbuf, sendcounts, sdispls, sendtype},
                            {recvbuf, recvcounts, rdispls, recvtype}});
}

void Neighbor_alltoallw(const void* sendbuf, const int* sendcounts, const MPI_Aint* sdispls,
                        const MPI_Datatype* sendtypes, void* recvbuf, const int* recvcounts,
                        const MPI_Aint* rdispls, const MPI_Datatype* recvtypes, Comm& comm) {
  perform_collective(comm, {Collective::neighbor_alltoallw,
                            {sendbuf, sendcounts, sdispls, sendtypes},
                            {recvbuf, recvcounts, rdispls, recvtypes}});
}

}  // namespace plumb::mpi::api
