#include <algorithm>

#include "device/core/text.hpp"
#include "src/mpi/construction/construction.hpp"
#include "src/mpi/dynamic/api.hpp"
#include "src/mpi/dynamic/meeting.hpp"
#include "src/mpi/dynamic/other_jobs.hpp"
#include "src/mpi/runtime/chapter.hpp"

namespace plumb::mpi {
namespace {

std::vector<std::string> parts_of(std::string_view text, char separator) {
  std::vector<std::string> parts;
  while (!text.empty()) {
    const size_t end = std::min(text.find(separator), text.size());
    if (end != 0) parts.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return parts;
}

std::string hint_of(const Info* info, std::string_view key) {
  return std::string(info ? info->get(key).value_or("") : "");
}

// The launcher searches for itself, but mpirun ends the whole job if it finds nothing.
std::string find_program(const std::string& program, const Info* info) {
  const auto is_in = [&](const std::string& folder) {
    return access((program.starts_with('/') ? program : folder + "/" + program).c_str(), X_OK) == 0;
  };
  std::vector<std::string> folders{"."};
  if (std::string folder = hint_of(info, "wdir"); !folder.empty())
    folders.push_back(std::move(folder));
  if (program.find('/') == std::string::npos) {
    for (const std::string& folder : parts_of(hint_of(info, "path"), ':'))
      if (is_in(folder)) return fmt::format("{}/{}", folder, program);
    const char* path = std::getenv("PATH");
    for (std::string& folder : parts_of(path ? path : "/usr/bin:/bin", ':'))
      folders.push_back(std::move(folder));
  }
  if (program.empty() || std::none_of(folders.begin(), folders.end(), is_in))
    raise(MPI_ERR_SPAWN, "there is no program \"{}\" that may be run", printable(program));
  return program;
}

// The root's arguments, as MPI_Comm_spawn_multiple takes them.
struct SpawnArguments {
  int count;
  const char* const* programs;
  char*** words;
  const int* processes;
  std::function<InfoHandle(int index)> info_at;

  // 0 if they make no sense.
  int total() const {
    int64_t sum = 0;
    for (int index = 0; processes && index < count; ++index) {
      if (processes[index] < 0) return 0;
      sum += processes[index];
    }
    return sum > INT32_MAX ? 0 : static_cast<int>(sum);
  }

  std::vector<SpawnCommand> commands() const {
    if (total() == 0)
      raise(MPI_ERR_ARG, "maxprocs must not be negative, and must ask for 1 to {} processes in all",
            INT32_MAX);
    std::vector<SpawnCommand> result;
    for (int index = 0; index < count; ++index) {
      if (!programs || !programs[index]) raise(MPI_ERR_ARG, "command is a null pointer");
      if (processes[index] == 0) continue;
      const Info* info = resolve_optional<Info>(info_at(index), "info");
      SpawnCommand& command = result.emplace_back();
      command.arguments.push_back(find_program(programs[index], info));
      for (char** word = words ? words[index] : nullptr; word && *word; ++word)
        command.arguments.emplace_back(*word);
      command.processes = processes[index];
      command.directory = hint_of(info, "wdir");
      command.environment = inherited_settings();
      for (std::string& line : parts_of(hint_of(info, "env"), '\n'))
        command.environment.push_back(std::move(line));
    }
    return result;
  }

  // The launcher's environment need not be this process's.
  static std::vector<std::string> inherited_settings() {
    std::vector<std::string> lines = shared_settings();
    std::erase_if(lines, [](const std::string& line) {
      return !std::getenv(line.substr(0, line.find('=')).c_str());
    });
    return lines;
  }
};

Stream start_children(const std::vector<SpawnCommand>& commands) {
  try {
    const Ref<Port> port = make_ref<Port>();
    Bootstrap& bootstrap = *runtime().bootstrap;
    {
      const Unlocked unlocked(library().lock);
      bootstrap.spawn(commands, port->name());
    }
    return port->accept(runtime().settings.integer("PLUMB_SPAWN_SECONDS"));
  } catch (const Error& error) {
    throw Failure(MPI_ERR_SPAWN, error.what());
  }
}

CommHandle spawn(const Front& front, const SpawnArguments& arguments, int root, Comm& comm,
                 int* errcodes) {
  check_meeting_root(comm, root);
  int total = comm.rank() == root ? arguments.total() : 0;
  Operation operation(comm.geometry(), Operation::internal);
  run_blocking(broadcast(Team(operation), Buffer::of(total), root));
  if (errcodes) std::fill_n(errcodes, total, front.from_core(MPI_ERR_SPAWN));
  Ref<Comm> children;
  try {
    children = meet_over_stream(comm, root, [&] { return start_children(arguments.commands()); });
  } catch (const Failure& failure) {
    if (failure.code != MPI_ERR_PORT) throw;
    raise(MPI_ERR_SPAWN, "the new processes did not reach their parent: {}", failure.message);
  }
  if (errcodes) std::fill_n(errcodes, total, MPI_SUCCESS);
  return publish(children);
}

class Parent final : public ChapterOf<Parent> {
 public:
  ~Parent() override { set_parent_comm(nullptr); }

 private:
  void greet() override {
    const std::string& port = runtime().bootstrap->identity().parent_port;
    // MPI may start again after it has ended, and the parent accepts only once.
    if (port.empty() || std::exchange(greeted_, true)) return;
    const int64_t seconds = runtime().settings.integer("PLUMB_SPAWN_SECONDS");
    const Ref<Comm> parent =
        meet_over_stream(*runtime().world, 0, [&] { return call_port(port, seconds); });
    parent->set_name("MPI_COMM_PARENT");
    set_parent_comm(parent.get());
  }

  static inline bool greeted_ = false;
};

}  // namespace

std::unique_ptr<Chapter> open_parent() { return std::make_unique<Parent>(); }

namespace api {

void Comm_spawn(const Front& front, const char* command, char** argv, int maxprocs, InfoHandle info,
                int root, Comm& comm, CommHandle& intercomm, int* errcodes) {
  intercomm = MPI_COMM_NULL;
  intercomm = spawn(front, {1, &command, &argv, &maxprocs, [&](int) { return info; }}, root, comm,
                    errcodes);
}

void Comm_spawn_multiple(const Front& front, int count, char** commands, char*** argvs,
                         const int* maxprocs, HandleList<Kind::info> infos, int root, Comm& comm,
                         CommHandle& intercomm, int* errcodes) {
  intercomm = MPI_COMM_NULL;
  const auto info_at = [&](int index) { return infos ? infos[index] : MPI_INFO_NULL; };
  intercomm = spawn(front, {count, commands, argvs, maxprocs, info_at}, root, comm, errcodes);
}

void Comm_get_parent(CommHandle& parent) {
  // The parent is met at the end of the start.
  if (finish_start) finish_start();
  parent = parent_comm();
}

}  // namespace api
}  // namespace plumb::mpi
