#include "device/collective/share_memory.hpp"

#include <array>

#include "device/bootstrap/memory_offer.hpp"
#include "device/collective/collectives.hpp"

namespace plumb {

SharedMapping share_memory(Team team, const char* label, size_t bytes) {
  Progress& progress = team.services().progress;
  const Directory& directory = team.services().directory;
  const auto is_beside_owner = [&](int rank) {
    return directory.node_of(team.process(rank)) == directory.node_of(team.process(0));
  };
  SharedMemory memory;
  SharedMapping mapping;
  std::optional<MemoryOffer> offer;
  std::exception_ptr failure;
  const auto attempt = [&](auto step) {
    try {
      step();
    } catch (const std::exception&) {
      failure = std::current_exception();
      // Those whose claims are waiting then fail too.
      offer.reset();
    }
  };

  std::array<char, MemoryOffer::longest_ticket + 1> ticket{};
  int claims = 0;
  if (team.rank() == 0)
    attempt([&] {
      memory = create_shared_memory(label, bytes);
      mapping = SharedMapping(memory);
      for (int rank = 1; rank < team.size(); ++rank) claims += is_beside_owner(rank) ? 1 : 0;
      if (claims != 0 && bytes != 0)
        offer.emplace().ticket().copy(ticket.data(), MemoryOffer::longest_ticket);
    });
  progress.run(broadcast(team, Buffer::of(ticket), 0));
  if (team.rank() != 0 && ticket[0] != '\0' && is_beside_owner(team.rank()))
    attempt([&] {
      const Unlocked unlocked(progress.lock());
      mapping = SharedMapping(claim_memory(ticket.data()));
    });

  // The barrier ends the offer when a rank could not even ask.
  Task all_have_tried = barrier(team);
  all_have_tried.start();
  while (offer && offer->served() < claims && !all_have_tried.done()) {
    attempt([&] {
      const Unlocked unlocked(progress.lock());
      offer->serve(memory, 1);
    });
    progress.advance();
  }
  progress.wait_until([&] { return all_have_tried.done(); });
  all_have_tried.rethrow();
  if (failure) std::rethrow_exception(failure);
  mapping.take_file();  // a process may have more of these than descriptors
  return mapping;
}

}  // namespace plumb
