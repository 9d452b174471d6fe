#include "src/audit/parties.hpp"

#include <algorithm>

#include "src/audit/report/wording.hpp"

namespace plumb::audit {

std::vector<Party> usable_parties(const Clients& clients) {
  std::vector<Party> parties;
  for (Client* client : clients)
    client->for_each_party([&](const Party& party) {
      if (party.geometry) parties.push_back(party);
    });
  return parties;
}

bool spans_jobs(const Geometry& geometry) {
  const ConnectionTable& members = geometry.members();
  // The ends of a stride bound the rest.
  const int step = members.processes().is_strided() ? std::max(members.size() - 1, 1) : 1;
  for (int rank = 0; rank < members.size(); rank += step)
    if (!geometry.services().directory.in_own_job(members[rank])) return true;
  return false;
}

void add_unreceived_messages(Device& device, const Clients& clients, Findings& findings) {
  struct Traffic {
    std::string label = "a freed communicator";
    uint64_t bytes = 0;
    std::vector<int> senders;
    std::vector<int> tags;
  };
  std::map<ContextKey, Traffic> by_context;

  device.for_each_shard([&](Shard& shard) {
    const auto& messages = shard.messenger.matcher().messages();
    for (const Message* message = messages.first(); message; message = messages.after(*message)) {
      if (message->envelope().context.channel() != Channel::user) continue;
      Traffic& traffic = by_context[key_of(message->envelope().context)];
      traffic.bytes += message->bytes;
      traffic.tags.push_back(message->envelope().tag);
      if (device.directory().in_own_job(message->from))
        traffic.senders.push_back(static_cast<int>(message->from));
    }
  });
  if (by_context.empty()) return;

  for (const Party& party : usable_parties(clients)) {
    const auto found = by_context.find(key_of(party.geometry->context().on(Channel::user)));
    if (found != by_context.end()) found->second.label = party.label();
  }
  for (auto& [context, traffic] : by_context) {
    Tally tally = Tally::on(device.job_view().rank(), traffic.tags.size());
    tally.bytes = traffic.bytes;
    tally.peers = RankSet::of(std::move(traffic.senders));
    tally.tags = RankSet::of(std::move(traffic.tags));
    findings.add({unreceived_kind, "", traffic.label}, tally);
  }
}

}  // namespace plumb::audit
