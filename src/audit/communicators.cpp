#include "src/audit/communicators.hpp"

#include <algorithm>
#include <tuple>

#include "src/audit/report/wording.hpp"
#include "src/mpi/runtime/runtime.hpp"

namespace plumb::audit {

std::string label_of(const mpi::Object& object) {
  const std::string_view kind = name_of(object.kind());
  if (object.is_predefined() && object.name().starts_with("MPI_"))
    return std::string(object.name());
  if (!object.name().empty()) return fmt::format("{} \"{}\"", kind, object.name());
  if (object.kind() != mpi::Kind::communicator) return fmt::format("an unnamed {}", kind);
  const auto& comm = static_cast<const mpi::Comm&>(object);
  if (comm.sides()) return "an unnamed intercommunicator";
  return fmt::format("an unnamed communicator of {}", counted(comm.size(), "rank"));
}

std::vector<const mpi::Comm*> usable_communicators() {
  std::vector<const mpi::Comm*> comms{mpi::runtime().world.get(), mpi::runtime().self.get()};
  mpi::library().handles.for_each_held([&](const mpi::Slot& slot) {
    if (slot.object->kind() == mpi::Kind::communicator)
      comms.push_back(static_cast<const mpi::Comm*>(slot.object));
  });
  std::erase_if(comms, [](const mpi::Comm* comm) {
    try {
      comm->geometry();
      return false;
    } catch (const mpi::Failure&) {  // its MPI_Comm_idup has not ended
      return true;
    }
  });
  return comms;
}

bool spans_jobs(const mpi::Comm& comm) {
  const ConnectionTable& members = comm.geometry().members();
  // The ends of a stride bound the rest.
  const int step = members.processes().is_strided() ? std::max(members.size() - 1, 1) : 1;
  for (int rank = 0; rank < members.size(); rank += step)
    if (!mpi::device().directory().in_own_job(members[rank])) return true;
  return false;
}

void add_unreceived_messages(Findings& findings) {
  struct Traffic {
    std::string label = "a freed communicator";
    uint64_t bytes = 0;
    std::vector<int> senders;
    std::vector<int> tags;
  };
  const auto key_of = [](ContextId id) { return std::tuple(id.job, id.process, id.serial); };
  std::map<decltype(key_of({})), Traffic> by_context;

  Device& device = mpi::device();
  const auto& messages = device.messenger().matcher().messages();
  for (const Message* message = messages.first(); message; message = messages.after(*message)) {
    if (message->envelope().context.channel() != Channel::user) continue;
    Traffic& traffic = by_context[key_of(message->envelope().context)];
    traffic.bytes += message->bytes;
    traffic.tags.push_back(message->envelope().tag);
    if (device.directory().in_own_job(message->from))
      traffic.senders.push_back(static_cast<int>(message->from));
  }
  if (by_context.empty()) return;

  for (const mpi::Comm* comm : usable_communicators()) {
    const auto found = by_context.find(key_of(comm->geometry().context().on(Channel::user)));
    if (found != by_context.end()) found->second.label = label_of(*comm);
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
