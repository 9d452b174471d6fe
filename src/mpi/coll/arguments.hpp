#pragma once

#include "device/collective/call.hpp"
#include "src/mpi/base/argument.hpp"

namespace plumb::mpi {

// The sending or receiving half of a collective's arguments, unchecked: on many ranks it means
// nothing, and may hold anything.
struct Side {
  // Not defaulted: that would make the compiler clear all the arguments with a slow string
  // instruction.
  Side() {}
  Side(const void* buffer, int64_t elements, DatatypeHandle datatype)
      : address(buffer), type(datatype), count(elements) {}
  Side(const void* buffer, Integers elements, Integers offsets, DatatypeHandle datatype)
      : address(buffer), type(datatype), counts(elements), displacements(offsets), varies(true) {}
  Side(const void* buffer, Integers elements, Integers offsets, DatatypeList datatypes)
      : address(buffer), counts(elements), displacements(offsets), types(datatypes), varies(true) {}

  const void* address = nullptr;
  DatatypeHandle type;
  Integers counts;
  Integers displacements;
  DatatypeList types;
  int64_t count = 0;
  bool varies = false;
};

// A collective's arguments as the application gave them. A broadcast has only `receive`; a
// reduction has its count and datatype on both sides.
struct Arguments {
  Collective collective;
  Side send;
  Side receive;
  OpHandle op;
  int root = 0;
};

// One builder for each collective. Its three forms are generated from the function table.
namespace arguments {

inline Arguments barrier() { return {Collective::barrier}; }

inline Arguments bcast(void* buffer, int64_t count, DatatypeHandle datatype, int root) {
  return {Collective::bcast, {}, {buffer, count, datatype}, {}, root};
}

inline Arguments gather(const void* sendbuf, int64_t sendcount, DatatypeHandle sendtype,
                        void* recvbuf, int64_t recvcount, DatatypeHandle recvtype, int root) {
  return {
      Collective::gather, {sendbuf, sendcount, sendtype}, {recvbuf, recvcount, recvtype}, {}, root};
}

inline Arguments gatherv(const void* sendbuf, int64_t sendcount, DatatypeHandle sendtype,
                         void* recvbuf, Integers recvcounts, Integers rdispls,
                         DatatypeHandle recvtype, int root) {
  return {Collective::gatherv,
          {sendbuf, sendcount, sendtype},
          {recvbuf, recvcounts, rdispls, recvtype},
          {},
          root};
}

inline Arguments scatter(const void* sendbuf, int64_t sendcount, DatatypeHandle sendtype,
                         void* recvbuf, int64_t recvcount, DatatypeHandle recvtype, int root) {
  return {Collective::scatter,
          {sendbuf, sendcount, sendtype},
          {recvbuf, recvcount, recvtype},
          {},
          root};
}

inline Arguments scatterv(const void* sendbuf, Integers sendcounts, Integers sdispls,
                          DatatypeHandle sendtype, void* recvbuf, int64_t recvcount,
                          DatatypeHandle recvtype, int root) {
  return {Collective::scatterv,
          {sendbuf, sendcounts, sdispls, sendtype},
          {recvbuf, recvcount, recvtype},
          {},
          root};
}

inline Arguments allgather(const void* sendbuf, int64_t sendcount, DatatypeHandle sendtype,
                           void* recvbuf, int64_t recvcount, DatatypeHandle recvtype) {
  return {Collective::allgather, {sendbuf, sendcount, sendtype}, {recvbuf, recvcount, recvtype}};
}

inline Arguments allgatherv(const void* sendbuf, int64_t sendcount, DatatypeHandle sendtype,
                            void* recvbuf, Integers recvcounts, Integers rdispls,
                            DatatypeHandle recvtype) {
  return {Collective::allgatherv,
          {sendbuf, sendcount, sendtype},
          {recvbuf, recvcounts, rdispls, recvtype}};
}

inline Arguments alltoall(const void* sendbuf, int64_t sendcount, DatatypeHandle sendtype,
                          void* recvbuf, int64_t recvcount, DatatypeHandle recvtype) {
  return {Collective::alltoall, {sendbuf, sendcount, sendtype}, {recvbuf, recvcount, recvtype}};
}

inline Arguments alltoallv(const void* sendbuf, Integers sendcounts, Integers sdispls,
                           DatatypeHandle sendtype, void* recvbuf, Integers recvcounts,
                           Integers rdispls, DatatypeHandle recvtype) {
  return {Collective::alltoallv,
          {sendbuf, sendcounts, sdispls, sendtype},
          {recvbuf, recvcounts, rdispls, recvtype}};
}

inline Arguments alltoallw(const void* sendbuf, Integers sendcounts, Integers sdispls,
                           DatatypeList sendtypes, void* recvbuf, Integers recvcounts,
                           Integers rdispls, DatatypeList recvtypes) {
  return {Collective::alltoallw,
          {sendbuf, sendcounts, sdispls, sendtypes},
          {recvbuf, recvcounts, rdispls, recvtypes}};
}

inline Arguments neighbor_allgather(const void* sendbuf, int64_t sendcount, DatatypeHandle sendtype,
                                    void* recvbuf, int64_t recvcount, DatatypeHandle recvtype) {
  return {Collective::neighbor_allgather,
          {sendbuf, sendcount, sendtype},
          {recvbuf, recvcount, recvtype}};
}

inline Arguments neighbor_allgatherv(const void* sendbuf, int64_t sendcount,
                                     DatatypeHandle sendtype, void* recvbuf, Integers recvcounts,
                                     Integers rdispls, DatatypeHandle recvtype) {
  return {Collective::neighbor_allgatherv,
          {sendbuf, sendcount, sendtype},
          {recvbuf, recvcounts, rdispls, recvtype}};
}

inline Arguments neighbor_alltoall(const void* sendbuf, int64_t sendcount, DatatypeHandle sendtype,
                                   void* recvbuf, int64_t recvcount, DatatypeHandle recvtype) {
  return {Collective::neighbor_alltoall,
          {sendbuf, sendcount, sendtype},
          {recvbuf, recvcount, recvtype}};
}

inline Arguments neighbor_alltoallv(const void* sendbuf, Integers sendcounts, Integers sdispls,
                                    DatatypeHandle sendtype, void* recvbuf, Integers recvcounts,
                                    Integers rdispls, DatatypeHandle recvtype) {
  return {Collective::neighbor_alltoallv,
          {sendbuf, sendcounts, sdispls, sendtype},
          {recvbuf, recvcounts, rdispls, recvtype}};
}

inline Arguments neighbor_alltoallw(const void* sendbuf, Integers sendcounts, Integers sdispls,
                                    DatatypeList sendtypes, void* recvbuf, Integers recvcounts,
                                    Integers rdispls, DatatypeList recvtypes) {
  return {Collective::neighbor_alltoallw,
          {sendbuf, sendcounts, sdispls, sendtypes},
          {recvbuf, recvcounts, rdispls, recvtypes}};
}

inline Arguments reduce(const void* sendbuf, void* recvbuf, int64_t count, DatatypeHandle datatype,
                        OpHandle op, int root) {
  return {Collective::reduce, {sendbuf, count, datatype}, {recvbuf, count, datatype}, op, root};
}

inline Arguments allreduce(const void* sendbuf, void* recvbuf, int64_t count,
                           DatatypeHandle datatype, OpHandle op) {
  return {Collective::allreduce, {sendbuf, count, datatype}, {recvbuf, count, datatype}, op};
}

inline Arguments reduce_scatter_block(const void* sendbuf, void* recvbuf, int64_t count,
                                      DatatypeHandle datatype, OpHandle op) {
  return {
      Collective::reduce_scatter_block, {sendbuf, count, datatype}, {recvbuf, count, datatype}, op};
}

inline Arguments scan(const void* sendbuf, void* recvbuf, int64_t count, DatatypeHandle datatype,
                      OpHandle op) {
  return {Collective::scan, {sendbuf, count, datatype}, {recvbuf, count, datatype}, op};
}

inline Arguments exscan(const void* sendbuf, void* recvbuf, int64_t count, DatatypeHandle datatype,
                        OpHandle op) {
  return {Collective::exscan, {sendbuf, count, datatype}, {recvbuf, count, datatype}, op};
}

inline Arguments reduce_scatter(const void* sendbuf, void* recvbuf, Integers counts,
                                DatatypeHandle datatype, OpHandle op) {
  return {Collective::reduce_scatter,
          {sendbuf, counts, {}, datatype},
          {recvbuf, counts, {}, datatype},
          op};
}

}  // namespace arguments
}  // namespace plumb::mpi
