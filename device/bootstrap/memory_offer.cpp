#include "device/bootstrap/memory_offer.hpp"

#include <poll.h>
#include <sys/socket.h>

#include "device/core/error.hpp"

namespace plumb {

MemoryOffer::MemoryOffer()
    : listener_(listen_for_ranks()),
      ticket_(fmt::format("{}:{:08x}{:08x}", address_of_listener(listener_), fresh_job_id(),
                          fresh_job_id())) {}

void MemoryOffer::serve(const SharedMemory& memory, int milliseconds) {
  std::vector<pollfd> watched{{listener_.get(), POLLIN, 0}};
  for (const ControlChannel& caller : callers_) watched.push_back({caller.descriptor(), POLLIN, 0});
  poll(watched.data(), watched.size(), milliseconds);

  const auto answer = [&](ControlChannel& caller) {
    if (!caller.ready()) return false;
    std::optional<ControlMessage> claim = caller.receive();
    if (claim && *claim == ControlMessage(ticket_) && caller.send(ControlMessage("yes"), memory))
      ++served_;
    return true;
  };
  std::erase_if(callers_, answer);
  while (FileDescriptor socket{accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)}) {
    ControlChannel caller(std::move(socket));
    if (caller.trusted_peer() && !answer(caller)) callers_.push_back(std::move(caller));
  }
  if (errno == EMFILE || errno == ENFILE) fail_with_errno("cannot hand over shared memory");
}

SharedMapping MemoryOffer::serve_arena(size_t bytes, int claims) {
  const SharedMemory memory = create_shared_memory("plumb-arena", bytes);
  while (served_ < claims) serve(memory, -1);
  return SharedMapping(memory);
}

SharedMemory claim_memory(const std::string& ticket) {
  constexpr std::string_view owner = "the process that holds the shared memory";
  ControlChannel channel =
      ControlChannel::connect(ticket.substr(0, ticket.find(':')), owner, Fault::unreachable);
  channel.send(ControlMessage(ticket));
  std::optional<ControlMessage> answer = channel.receive();
  if (!answer) fail(Fault::unreachable, "{} has ended, or could not hand it over", owner);
  return answer->take_memory();
}

}  // namespace plumb
