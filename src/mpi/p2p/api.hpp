#pragma once

#include "src/mpi/base/argument.hpp"
#include "src/mpi/comm/comm.hpp"
#include "src/mpi/datatype/datatype.hpp"
#include "src/mpi/request/request.hpp"
#include "src/mpi/runtime/chapter.hpp"

namespace plumb::mpi::api {

void Send(const void* buf, Count count, Datatype& datatype, int dest, int tag, Comm& comm);
void Ssend(const void* buf, Count count, Datatype& datatype, int dest, int tag, Comm& comm);
void Rsend(const void* buf, Count count, Datatype& datatype, int dest, int tag, Comm& comm);
void Bsend(const void* buf, Count count, Datatype& datatype, int dest, int tag, Comm& comm);
void Isend(const void* buf, Count count, Datatype& datatype, int dest, int tag, Comm& comm,
           RequestHandle& request);
void Issend(const void* buf, Count count, Datatype& datatype, int dest, int tag, Comm& comm,
            RequestHandle& request);
void Irsend(const void* buf, Count count, Datatype& datatype, int dest, int tag, Comm& comm,
            RequestHandle& request);
void Ibsend(const void* buf, Count count, Datatype& datatype, int dest, int tag, Comm& comm,
            RequestHandle& request);
void Send_init(const void* buf, Count count, Datatype& datatype, int dest, int tag, Comm& comm,
               RequestHandle& request);
void Ssend_init(const void* buf, Count count, Datatype& datatype, int dest, int tag, Comm& comm,
                RequestHandle& request);
void Rsend_init(const void* buf, Count count, Datatype& datatype, int dest, int tag, Comm& comm,
                RequestHandle& request);
void Bsend_init(const void* buf, Count count, Datatype& datatype, int dest, int tag, Comm& comm,
                RequestHandle& request);
void Buffer_attach(const Front& front, void* buffer, int64_t size);
void Buffer_detach(void* buffer_addr, int64_t& size);
void Buffer_flush();
void Buffer_iflush(RequestHandle& request);
void Comm_attach_buffer(const Front& front, Comm& comm, void* buffer, int64_t size);
void Comm_detach_buffer(Comm& comm, void* buffer_addr, int64_t& size);
void Comm_flush_buffer(Comm& comm);
void Comm_iflush_buffer(Comm& comm, RequestHandle& request);

void Recv(void* buf, Count count, Datatype& datatype, int source, int tag, Comm& comm,
          Status* status);
void Irecv(void* buf, Count count, Datatype& datatype, int source, int tag, Comm& comm,
           RequestHandle& request);
void Recv_init(void* buf, Count count, Datatype& datatype, int source, int tag, Comm& comm,
               RequestHandle& request);

void Sendrecv(const void* sendbuf, Count sendcount, Datatype& sendtype, int dest, int sendtag,
              void* recvbuf, Count recvcount, Datatype& recvtype, int source, int recvtag,
              Comm& comm, Status* status);
void Sendrecv_replace(void* buf, Count count, Datatype& datatype, int dest, int sendtag, int source,
                      int recvtag, Comm& comm, Status* status);
void Isendrecv(const void* sendbuf, Count sendcount, Datatype& sendtype, int dest, int sendtag,
               void* recvbuf, Count recvcount, Datatype& recvtype, int source, int recvtag,
               Comm& comm, RequestHandle& request);
void Isendrecv_replace(void* buf, Count count, Datatype& datatype, int dest, int sendtag,
                       int source, int recvtag, Comm& comm, RequestHandle& request);

void Probe(int source, int tag, Comm& comm, Status* status);
void Iprobe(int source, int tag, Comm& comm, int& flag, Status* status);
void Mprobe(int source, int tag, Comm& comm, MessageHandle& message, Status* status);
void Improbe(int source, int tag, Comm& comm, int& flag, MessageHandle& message, Status* status);
void Mrecv(void* buf, Count count, Datatype& datatype, MessageHandle& message, Status* status);
void Imrecv(void* buf, Count count, Datatype& datatype, MessageHandle& message,
            RequestHandle& request);

void Psend_init(const void* buf, int partitions, Count count, Datatype& datatype, int dest, int tag,
                Comm& comm, Info* info, RequestHandle& request);
void Precv_init(void* buf, int partitions, Count count, Datatype& datatype, int source, int tag,
                Comm& comm, Info* info, RequestHandle& request);
void Pready(int partition, Request& request);
void Pready_range(int partition_low, int partition_high, Request& request);
void Pready_list(Count length, const int* partitions, Request& request);
void Parrived(Request* request, int partition, int& flag);

}  // namespace plumb::mpi::api

namespace plumb::mpi {

std::unique_ptr<Chapter> open_buffered_sends();
std::unique_ptr<Chapter> open_finished_sends();

}  // namespace plumb::mpi
