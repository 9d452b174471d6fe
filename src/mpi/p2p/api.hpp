#pragma once

#include "src/mpi/base/argument.hpp"
#include "src/mpi/comm/comm.hpp"
#include "src/mpi/datatype/datatype.hpp"
#include "src/mpi/request/request.hpp"

namespace plumb::mpi::api {

void Send(const void* buf, Count count, Datatype& datatype, int dest, int tag, Comm& comm);
void Ssend(const void* buf, Count count, Datatype& datatype, int dest, int tag, Comm& comm);
void Rsend(const void* buf, Count count, Datatype& datatype, int dest, int tag, Comm& comm);
void Bsend(const void* buf, Count count, Datatype& datatype, int dest, int tag, Comm& comm);
void Isend(const void* buf, Count count, Datatype& datatype, int dest, int tag, Comm& comm,
           MPI_Request& request);
void Issend(const void* buf, Count count, Datatype& datatype, int dest, int tag, Comm& comm,
            MPI_Request& request);
void Irsend(const void* buf, Count count, Datatype& datatype, int dest, int tag, Comm& comm,
            MPI_Request& request);
void Ibsend(const void* buf, Count count, Datatype& datatype, int dest, int tag, Comm& comm,
            MPI_Request& request);
void Send_init(const void* buf, Count count, Datatype& datatype, int dest, int tag, Comm& comm,
               MPI_Request& request);
void Ssend_init(const void* buf, Count count, Datatype& datatype, int dest, int tag, Comm& comm,
                MPI_Request& request);
void Rsend_init(const void* buf, Count count, Datatype& datatype, int dest, int tag, Comm& comm,
                MPI_Request& request);
void Bsend_init(const void* buf, Count count, Datatype& datatype, int dest, int tag, Comm& comm,
                MPI_Request& request);
void Buffer_attach(void* buffer, int size);
void Buffer_detach(void* buffer_addr, int& size);

void Recv(void* buf, Count count, Datatype& datatype, int source, int tag, Comm& comm,
          MPI_Status* status);
void Irecv(void* buf, Count count, Datatype& datatype, int source, int tag, Comm& comm,
           MPI_Request& request);
void Recv_init(void* buf, Count count, Datatype& datatype, int source, int tag, Comm& comm,
               MPI_Request& request);

void Sendrecv(const void* sendbuf, Count sendcount, Datatype& sendtype, int dest, int sendtag,
              void* recvbuf, Count recvcount, Datatype& recvtype, int source, int recvtag,
              Comm& comm, MPI_Status* status);
void Sendrecv_replace(void* buf, Count count, Datatype& datatype, int dest, int sendtag, int source,
                      int recvtag, Comm& comm, MPI_Status* status);
void Isendrecv(const void* sendbuf, Count sendcount, Datatype& sendtype, int dest, int sendtag,
               void* recvbuf, Count recvcount, Datatype& recvtype, int source, int recvtag,
               Comm& comm, MPI_Request& request);
void Isendrecv_replace(void* buf, Count count, Datatype& datatype, int dest, int sendtag,
                       int source, int recvtag, Comm& comm, MPI_Request& request);

void Probe(int source, int tag, Comm& comm, MPI_Status* status);
void Iprobe(int source, int tag, Comm& comm, int& flag, MPI_Status* status);
void Mprobe(int source, int tag, Comm& comm, MPI_Message& message, MPI_Status* status);
void Improbe(int source, int tag, Comm& comm, int& flag, MPI_Message& message, MPI_Status* status);
void Mrecv(void* buf, Count count, Datatype& datatype, MPI_Message& message, MPI_Status* status);
void Imrecv(void* buf, Count count, Datatype& datatype, MPI_Message& message, MPI_Request& request);

void Psend_init(const void* buf, int partitions, Count count, Datatype& datatype, int dest, int tag,
                Comm& comm, Info* info, MPI_Request& request);
void Precv_init(void* buf, int partitions, Count count, Datatype& datatype, int source, int tag,
                Comm& comm, Info* info, MPI_Request& request);
void Pready(int partition, Request& request);
void Pready_range(int partition_low, int partition_high, Request& request);
void Pready_list(Count length, const int* partitions, Request& request);
void Parrived(Request* request, int partition, int& flag);

}  // namespace plumb::mpi::api
