// The supervisor's side of the protocol in device/bootstrap/local_channel.hpp.
#include <sys/socket.h>

#include "device/core/error.hpp"
#include "device/core/text.hpp"
#include "device/platform/clock.hpp"
#include "src/tools/plumbrun/supervisor.hpp"

namespace plumb::launch {

void Supervisor::accept_clients() {
  while (FileDescriptor socket{accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)}) {
    ControlChannel channel(std::move(socket));
    if (const std::optional<pid_t> peer = channel.trusted_peer())
      serve(clients_.emplace_back(Client{std::move(channel), *peer}));
  }
  if (errno == EMFILE || errno == ENFILE) fail_with_errno("cannot take a rank's connection");
}

void Supervisor::serve(Client& client) {
  while (client.open() && client.channel.ready()) {
    std::optional<ControlMessage> request = client.channel.receive();
    if (!request) return drop(client);
    try {
      answer(client, *request);
    } catch (const Error& error) {
      if (client.open()) client.channel.send(ControlMessage("error").add(error.what()));
    }
  }
}

void Supervisor::drop(Client& client) {
  client.channel = ControlChannel(FileDescriptor());
  if (Rank* rank = std::exchange(client.rank, nullptr)) {
    rank->member = 0;
    review(*rank);
  }
}

void Supervisor::answer(Client& client, ControlMessage& request) {
  const std::string verb = request.word();
  const auto tell = [&](bool yes) { client.channel.send(ControlMessage(yes ? "yes" : "no")); };
  if (verb == "join" && !client.rank) {
    join(client, request);
  } else if (verb == "arena" && client.generation) {
    const std::shared_ptr<Generation> generation = std::move(client.generation);
    if (generation->arena.empty())
      generation->arena = create_shared_memory("plumb-arena", request.number());
    client.channel.send(ControlMessage("yes"), generation->arena);
    check_for_absentees(*client.rank->job);
  } else if (verb == "await" && client.generation) {
    if (client.generation->joined == client.rank->job->ranks.size()) return tell(true);
    client.awaits_job = true;
    check_for_absentees(*client.rank->job);
  } else if (verb == "spawn" && !client.rank) {
    spawn(client, request);
  } else if (verb == "publish") {
    const std::string name = request.word();
    tell(names_.emplace(name, request.word()).second);
  } else if (verb == "unpublish") {
    tell(names_.erase(request.word()) != 0);
  } else if (verb == "lookup") {
    const auto found = names_.find(request.word());
    if (found == names_.end()) return tell(false);
    client.channel.send(ControlMessage("yes").add(found->second));
  } else if (verb == "active" && client.rank) {
    client.rank->active = request.number() != 0;
  } else if (verb == "status" && client.rank) {
    note_status(static_cast<int>(request.number()));
  } else if (verb == "abort" && client.rank) {
    const int status = static_cast<int>(request.number());
    blame(*client.rank, fmt::format("aborted with status {}", status), status, 20 * millisecond);
  } else if (verb == "reported" && client.rank) {
    if (!ending_) output_.say("ending the job");
    end_all(static_cast<int>(request.number()), 20 * millisecond);
  } else {
    fail(Fault::protocol, "plumbrun cannot answer '{}' here", printable(verb));
  }
}

void Supervisor::join(Client& client, ControlMessage& request) {
  has_joined_ = true;
  if (const int64_t version = request.number(); version != control_version)
    fail(Fault::protocol, "this library speaks version {} to a plumbrun that speaks version {}",
         version, control_version);
  const int64_t job_number = request.number();
  const int64_t number = request.number();
  const auto job = std::find_if(jobs_.begin(), jobs_.end(),
                                [&](const LaunchedJob& one) { return one.number == job_number; });
  if (job == jobs_.end() || job->abandoned || number < 0 || number >= std::ssize(job->ranks) ||
      job->ranks[number].finished)
    fail(Fault::unreachable, "plumbrun has no running rank {} in job {}", number, job_number);
  Rank& rank = job->ranks[number];

  // The previous member's goodbye may be waiting to be read.
  for (Client& other : clients_)
    if (other.rank == &rank) serve(other);
  if (rank.member != 0) {
    client.channel.send(ControlMessage("taken"));
    return;
  }
  if (rank.active || rank.finished)
    fail(Fault::unreachable, "the previous MPI program of {} has failed", rank.name());

  std::shared_ptr<Generation>& forming = job->forming[rank.joins];
  if (!forming) forming = std::make_shared<Generation>();
  client.generation = forming;
  Generation& generation = *forming;
  ControlMessage welcome("welcome");
  welcome.add(generation.id)
      .add(std::ssize(job->ranks))
      .add(rank.application)
      .add(std::max<int64_t>(starter_.processors(), std::ssize(job->ranks)))
      .add(job->oversubscribed ? 1 : 0)
      .add(rank.joins == 0 ? job->parent_port : "");
  client.channel.send(welcome);

  client.rank = &rank;
  rank.member = client.process;
  rank.active = true;
  rank.lost_at = no_deadline;
  if (++generation.joined == job->ranks.size()) {
    end_awaiting(generation, true);
    job->forming.erase(rank.joins);
    if (job->spawner) job->spawner->send(ControlMessage("yes"));
    job->spawner.reset();
    job->spawn_deadline = no_deadline;
  }
  ++rank.joins;
}

void Supervisor::end_awaiting(const Generation& generation, bool have_all_joined) {
  for (Client& client : clients_)
    if (client.open() && client.generation.get() == &generation &&
        std::exchange(client.awaits_job, false))
      client.channel.send(ControlMessage(have_all_joined ? "yes" : "no"));
}

void Supervisor::spawn(Client& client, ControlMessage& request) {
  std::string parent_port = request.word();
  const std::string folder = request.word();
  std::vector<SpawnCommand> commands;
  while (!request.exhausted()) {
    SpawnCommand& command = commands.emplace_back();
    command.processes = static_cast<int>(request.number());
    command.directory = request.word();
    command.arguments = request.words();
    command.environment = request.words();
  }
  std::erase_if(commands, [](const SpawnCommand& command) { return command.processes <= 0; });
  if (commands.empty()) fail(Fault::invalid_argument, "a spawn needs at least one process");
  // New processes would miss the signal that ends the others.
  if (ending_) fail(Fault::unreachable, "the job is ending");

  const int running = running_ranks();
  LaunchedJob& job = add_job();
  job.parent_port = std::move(parent_port);
  job.spawner = std::move(client.channel);
  job.spawn_deadline = now_nanoseconds() + spawn_seconds_ * second;
  try {
    starter_.start(job, std::move(commands), folder, running);
  } catch (const CannotRun& failure) {
    abandon(job, failure.reason);
  } catch (const Error& error) {
    abandon(job, error.what());
  }
  if (!job.ranks.empty() && job.ranks.front().child != 0) has_children_ = true;
}

void Supervisor::abandon(LaunchedJob& job, std::string_view reason) {
  job.abandoned = true;
  for (Rank& rank : job.ranks) {
    if (rank.child == 0) {
      rank.finished = rank.member == 0;
      continue;
    }
    for (const pid_t process : descendants_of(rank.child)) kill(process, SIGKILL);
    kill(rank.child, SIGKILL);
  }
  job.spawner->send(ControlMessage("error").add(reason));
  job.spawner.reset();
  job.spawn_deadline = no_deadline;
}

LaunchedJob& Supervisor::add_job() {
  LaunchedJob& job = jobs_.emplace_back();
  job.number = next_job_++;
  return job;
}

int Supervisor::running_ranks() const {
  int count = 0;
  for (const LaunchedJob& job : jobs_)
    for (const Rank& rank : job.ranks) count += rank.finished ? 0 : 1;
  return count;
}

}  // namespace plumb::launch
