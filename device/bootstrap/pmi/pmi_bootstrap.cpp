#include "device/bootstrap/pmi/pmi_bootstrap.hpp"

#include <charconv>
#include <climits>
#include <cstring>

#include "device/bootstrap/exchange.hpp"
#include "device/bootstrap/node_map.hpp"
#include "device/bootstrap/pmi/session.hpp"
#include "device/core/text.hpp"

namespace plumb {
namespace {

int launchers_number(const char* variable, int least, int most) {
  const char* const text = std::getenv(variable) ? std::getenv(variable) : "";
  int value = 0;
  const auto [end, error] = std::from_chars(text, text + std::strlen(text), value);
  if (error != std::errc() || *end != '\0' || value < least || value > most)
    fail(Fault::unavailable, "the launcher has set {} to '{}', not to a number from {} to {}",
         variable, printable(text), least, most);
  return value;
}

bool is_under_srun() { return std::getenv("PMI_JOBID") && !is_under_hydra(); }

// Intel's Hydra crashes when it is asked for version 2.
int version_to_ask_for(const Settings& settings) {
  const int64_t chosen = settings.integer("PLUMB_PMI_VERSION");
  return chosen != 0 ? static_cast<int>(chosen) : is_under_srun() ? 2 : 1;
}

class PmiBootstrap final : public ExchangeBootstrap {
 public:
  // Collective over the job.
  PmiBootstrap(const Settings& settings, int descriptor, int rank, int size)
      : session_(descriptor, version_to_ask_for(settings), rank) {
    identity_.rank = rank;
    identity_.application = static_cast<int>(std::clamp<int64_t>(
        session_.application(), settings.integer("PLUMB_APPLICATION"), INT_MAX));
    identity_.universe_size =
        static_cast<int>(std::clamp<int64_t>(session_.universe_size(), size, INT_MAX));
    identity_.launcher = session_.channel().launcher();
    identity_.launcher_name = fmt::format("{}, through PMI-{}",
                                          is_under_hydra()  ? "Hydra"
                                          : is_under_srun() ? "srun"
                                                            : "unknown",
                                          session_.channel().version());
    if (std::getenv("PMI_SPAWNED"))
      identity_.parent_port = pmi::from_digits(session_.get(parent_key).value_or(""));
    meet(find_nodes(size));
    session_.channel().watch(rank);
  }

  // A process that fails must not look to the launcher as if it had not.
  ~PmiBootstrap() override {
    try {
      if (!active_ && std::uncaught_exceptions() == 0) session_.finalize();
    } catch (const Error& error) {
      std::fprintf(stderr, "plumb: rank %d: %s\n", identity_.rank, error.what());
    }
  }

  // A long value goes in pieces, each of which says first whether another follows.
  void publish(std::string_view key, std::string_view value) override {
    const size_t room = (session_.longest_value() - 1) / 2;
    for (size_t piece = 0; piece == 0 || piece * room < value.size(); ++piece)
      session_.put(key_of_piece(identity_.rank, key, piece),
                   ((piece + 1) * room < value.size() ? "m" : "z") +
                       pmi::to_digits(value.substr(piece * room, room)));
  }
  void fence() override { session_.barrier(); }
  std::string lookup(int rank, std::string_view key) override {
    std::string value;
    for (size_t piece = 0;; ++piece) {
      const std::string text = session_.get(key_of_piece(rank, key, piece)).value_or("");
      if (text.empty())
        fail(Fault::unavailable, "rank {} published no {}; check that it loads Plumb's libmpi too",
             rank, key);
      value += pmi::from_digits(std::string_view(text).substr(1));
      if (text[0] != 'm') return value;
    }
  }

  void spawn(const std::vector<SpawnCommand>& commands, const std::string& parent_port) override {
    if (!is_under_hydra() || session_.channel().version() != 1)
      fail(Fault::unavailable,
           "this job's launcher offers no way to spawn processes; in a Slurm allocation, start the "
           "job with PLUMB_LAUNCHER=mpirun plumbrun");
    std::vector<SpawnCommand> wrapped = commands;
    for (SpawnCommand& command : wrapped) {
      // PMI passes no variables, so `env` does.
      std::vector<std::string>& words = command.arguments;
      words.insert(words.begin(), command.environment.begin(), command.environment.end());
      if (!command.environment.empty()) words.insert(words.begin(), "env");
      char here[PATH_MAX];
      if (command.directory.empty() && getcwd(here, sizeof here)) command.directory = here;
    }
    session_.spawn(wrapped, parent_key, pmi::to_digits(parent_port));
  }

  // Some launchers would take a second port for a name, or withdraw a name that they do not have.
  bool publish_name(const std::string& service, const std::string& port) override {
    const std::string name = pmi::to_digits(service);
    const std::string value = pmi::to_digits(port);
    if (name.size() + value.size() > 900)
      fail(Fault::invalid_argument,
           "a service's name and port have {} characters together; PMI allows 450",
           service.size() + port.size());
    return !session_.lookup_name(name) && session_.publish_name(name, value);
  }
  bool unpublish_name(const std::string& service) override {
    std::string port;
    if (!lookup_name(service, port)) return false;
    session_.unpublish_name(pmi::to_digits(service));
    return true;
  }
  bool lookup_name(const std::string& service, std::string& port) override {
    if (service.size() > 450) return false;
    const std::optional<std::string> found = session_.lookup_name(pmi::to_digits(service));
    if (found) port = pmi::from_digits(*found);
    return found.has_value();
  }

  void set_active(bool active) override { active_ = active; }
  [[noreturn]] void abort(int status) override {
    std::fflush(nullptr);
    session_.abort(status);
    _exit(status);
  }

 private:
  static constexpr const char* parent_key = "plumb-parent";

  static std::string key_of_piece(int rank, std::string_view key, size_t piece) {
    return fmt::format("plumb-{}-{}-{}", key, rank, piece);
  }

  std::vector<int> find_nodes(int size) {
    if (const std::string map = session_.node_map(); !map.empty()) return parse_node_map(map, size);
    // A launcher gives none where it would be too long for a value.
    publish("node", std::to_string(key_of_own_node()));
    return share_nodes(size, [&] {
      return nodes_by_key(
          size, [&](int rank) { return std::strtoull(lookup(rank, "node").c_str(), nullptr, 10); });
    });
  }

  pmi::Session session_;
  bool active_ = false;
};

}  // namespace

// plumbrun sets Hydra's variable for the tasks of srun too, and then always the second.
bool is_under_hydra() {
  return std::getenv("MPI_LOCALNRANKS") && !std::getenv("PLUMB_APPLICATION");
}

std::unique_ptr<Bootstrap> open_pmi_bootstrap(const Settings& settings) {
  constexpr int most_ranks = 1 << 26;
  const int descriptor = launchers_number("PMI_FD", 0, INT_MAX);
  const int size = launchers_number("PMI_SIZE", 1, most_ranks);
  const int rank = launchers_number("PMI_RANK", 0, size - 1);
  if (pmi::Channel::is_usable(descriptor))
    return std::make_unique<PmiBootstrap>(settings, descriptor, rank, size);
  if (size == 1) return nullptr;
  fail(Fault::unavailable,
       "the launcher's socket (PMI_FD={}) is closed: a wrapper has closed it, or this rank has "
       "already finalized MPI once; unset PMI_FD, PMI_SIZE and SLURM_STEP_NUM_TASKS to run "
       "alone",
       descriptor);
}

}  // namespace plumb
