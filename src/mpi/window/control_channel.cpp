#include "src/mpi/window/control_channel.hpp"

#include "src/mpi/base/error.hpp"

namespace plumb::mpi {

Task ControlChannel::send(int to, int tag, Buffer data) const {
  if (try_send(to, tag, data)) co_return;
  Send message;
  start(message, to, tag, data);
  co_await message.done;
  check_transfer(message);
}

Task ControlChannel::receive(int from, int tag, Buffer into) const {
  Receive message;
  start(message, from, tag, into);
  co_await message.done;
  check_transfer(message);
}

void check_transfer(const Transfer& transfer) {
  if (transfer.failed())
    raise(MPI_ERR_BUFFER, "the memory of a buffer or window could not be read or written");
}

}  // namespace plumb::mpi
