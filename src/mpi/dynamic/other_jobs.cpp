#include "src/mpi/dynamic/other_jobs.hpp"

#include <algorithm>

#include "device/transport/socket/socket_transport.hpp"
#include "src/mpi/dynamic/api.hpp"
#include "src/mpi/runtime/chapter.hpp"

namespace plumb::mpi {
namespace {

void write_job(const Job& job, WireWriter& into) {
  std::vector<int> nodes(job.size()), domains(job.has_domains() ? job.size() : 0);
  for (int rank = 0; rank < job.size(); ++rank) nodes[rank] = job.node_of(rank);
  for (int rank = 0; rank < std::ssize(domains); ++rank) domains[rank] = job.domain_of(rank);
  into.value(job.id()).array(nodes).array(domains);
}

Ref<const Job> read_job(WireReader& from) {
  const auto id = from.value<uint32_t>();
  std::vector<int> nodes = from.array<int>(), domains = from.array<int>();
  const auto impossible = [&](int node) { return node < 0 || node >= std::ssize(nodes); };
  if (id == 0 || nodes.empty() || (!domains.empty() && domains.size() != nodes.size()) ||
      std::any_of(nodes.begin(), nodes.end(), impossible))
    fail(Fault::protocol, "the other group's description of its job is impossible");
  return make_ref<Job>(id, std::move(nodes), std::move(domains));
}

class ConnectedJobs final : public ChapterOf<ConnectedJobs> {
 public:
  SocketTransport& transport() {
    if (transport_) return *transport_;
    auto made = std::make_unique<SocketTransport>(device().directory(), device().ledger(),
                                                  runtime().settings.text("PLUMB_CONNECT_ADDRESS"));
    transport_ = &static_cast<SocketTransport&>(device().connections().add(std::move(made)));
    return *transport_;
  }

  void mind_losses(bool mind) {
    if (transport_) transport_->mind_losses(mind);
  }

  void flush() {
    if (transport_) device().progress().wait_until([&] { return !transport_->has_output(); });
  }

  void release_unused() {
    Directory& directory = device().directory();
    for (const uint32_t id : directory.connected_jobs()) {
      if (directory.find_job(id)->owners() > 1) continue;
      const std::vector<ProcessId> peers = peers_in(id);
      // Buffered sends outlive their communicators.
      if (is_busy_with(peers)) continue;
      for (const ProcessId peer : peers) device().messenger().disconnect(peer);
      transport_->forget(id);
      directory.remove(id);
    }
  }

 private:
  static std::vector<ProcessId> peers_in(uint32_t job) {
    std::vector<ProcessId> peers = device().connections().peers();
    std::erase_if(peers,
                  [&](ProcessId peer) { return device().directory().name_of(peer).job != job; });
    return peers;
  }

  bool is_busy_with(const std::vector<ProcessId>& peers) const {
    return std::any_of(peers.begin(), peers.end(), [&](ProcessId peer) {
      return device().messenger().is_busy_with(peer) &&
             transport_->is_listening(device().directory().name_of(peer));
    });
  }

  // Finalize waits for a job that is still connected only until that has what was sent to it.
  // Two jobs that each leave a message unreceived would wait for each other, so each first says
  // that it will receive no more.
  void finish_work() override {
    if (!transport_) return;
    transport_->begin_leaving();
    for (const uint32_t id : device().directory().connected_jobs()) {
      const std::vector<ProcessId> peers = peers_in(id);
      device().progress().wait_until([&] { return !is_busy_with(peers); });
    }
  }

  SocketTransport* transport_ = nullptr;
};

}  // namespace

std::unique_ptr<Chapter> open_connected_jobs() { return std::make_unique<ConnectedJobs>(); }

SocketAddress own_socket_address(bool from_other_hosts) {
  Listener& listener = ConnectedJobs::get().transport().listener();
  if (from_other_hosts) listener.open_to_other_hosts();
  return listener.address();
}

void describe_jobs(const ConnectionTable& members, WireWriter& into) {
  std::vector<const Job*> jobs;
  for (int rank = 0; rank < members.size(); ++rank) {
    const Job* job = &device().directory().job_of(members[rank]);
    if (std::find(jobs.rbegin(), jobs.rend(), job) == jobs.rend()) jobs.push_back(job);
  }
  into.value(uint64_t{jobs.size()});
  for (const Job* job : jobs) write_job(*job, into);
}

std::vector<Ref<const Job>> admit_jobs(WireReader& description,
                                       const std::vector<ProcessName>& names,
                                       const std::vector<SocketAddress>& addresses) {
  Directory& directory = device().directory();
  SocketTransport& transport = ConnectedJobs::get().transport();
  std::vector<Ref<const Job>> jobs;
  for (auto count = description.value<uint64_t>(); count > 0; --count) {
    const Ref<const Job> job = read_job(description);
    directory.add(job);
    jobs.emplace_back(directory.find_job(job->id()));
  }
  for (size_t index = 0; index < names.size(); ++index)
    if (!directory.in_own_job(directory.find(names[index])))
      transport.introduce(names[index], addresses[index]);

  // A job ends as a whole, so to watch one of its processes is enough.
  for (const Ref<const Job>& job : jobs) {
    std::vector<ProcessName> members = names;
    std::erase_if(members, [&](ProcessName name) { return name.job != job->id(); });
    if (job.get() != &directory.own_job() && !members.empty())
      transport.watch(members[static_cast<size_t>(directory.self()) % members.size()]);
  }
  flush_to_other_jobs();
  return jobs;
}

void release_unused_jobs() { ConnectedJobs::get().release_unused(); }

void mind_lost_jobs(bool mind) { ConnectedJobs::get().mind_losses(mind); }

void flush_to_other_jobs() { ConnectedJobs::get().flush(); }

std::vector<std::string> shared_settings() {
  std::vector<std::string> lines;
  for (const Setting& setting : settings_table())
    if (setting.scope == Setting::job)
      lines.push_back(fmt::format("{}={}", setting.name, runtime().settings.text(setting.name)));
  return lines;
}

}  // namespace plumb::mpi
