#pragma once

#include "src/mpi/base/argument.hpp"
#include "src/mpi/check/checks.hpp"
#include "src/mpi/p2p/requests.hpp"

// Point-to-point calls under the checks. Each takes the place of the chapter's own.
namespace plumb::mpi::check {

// A send's or a receive's arguments. The rank and the tag have been checked.
struct Half {
  Address address;
  Datatype& type;
  Buffer buffer;
};

enum class Form { blocking, nonblocking, persistent };

// These give the request, or MPI_REQUEST_NULL in the blocking form, which fills `status`.
[[gnu::cold]] RequestHandle send(Form form, const void* buf, Count count, Datatype& type, int dest,
                                 int tag, Comm& comm, Mode mode);
[[gnu::cold]] RequestHandle receive(Form form, void* buf, Count count, Datatype& type, int source,
                                    int tag, Comm& comm, Status* status = nullptr);
[[gnu::cold]] RequestHandle exchange(Form form, const Half& out, const Half& in, bool replace,
                                     Status* status = nullptr);

[[gnu::cold]] Ref<Request> receive_claimed(const Half& in, ClaimedMessage message);
// What a receive would take now, or null.
[[gnu::cold]] const Message* probe(const Address& address);
[[gnu::cold]] ClaimedMessage claim(const Address& address);

}  // namespace plumb::mpi::check
