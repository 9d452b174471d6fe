#include "src/tools/plumbrun/handover.hpp"

#include "device/core/error.hpp"
#include "device/platform/module.hpp"
#include "src/tools/plumbrun/process.hpp"
#include "src/tools/plumbrun/valgrind.hpp"

namespace plumb::launch {
namespace {

std::string find_mpirun(const Settings& settings, std::string_view path) {
  if (const std::string& chosen = settings.text("PLUMB_MPIRUN"); !chosen.empty())
    return find_program(chosen, path, {"."});
  // On Debian, plain `mpirun` may be another MPI's.
  for (const char* name : {"mpirun.openmpi", "mpirun"}) {
    try {
      return find_program(name, path, {"/usr/bin"});
    } catch (const CannotRun&) {
    }
  }
  throw CannotRun{
      "other hosts are reached through Open MPI's mpirun, which is not on the PATH; install it "
      "(Debian: openmpi-bin) or set PLUMB_MPIRUN",
      127};
}

}  // namespace

void hand_over_to_mpirun(const Options& options, const Settings& settings) {
  Environment own;
  for (const char* name : {"PLUMB_CONTROL", "PLUMB_JOB", "PLUMB_RANK"}) own.unset(name);
  if (own.get(trap_variable) == trap_value) own.unset(trap_variable);
  const std::string mpirun = find_mpirun(settings, own.get("PATH"));
  std::vector<std::string> words{mpirun, "--allow-run-as-root", "--oversubscribe"};

  for (size_t index = 0; index < options.programs.size(); ++index) {
    const SpawnCommand& program = options.programs[index];
    if (index != 0) words.emplace_back(":");
    const std::vector<std::string>& passed = options.mpirun_flags[index];
    words.insert(words.end(), passed.begin(), passed.end());

    // The values go on the command line, so that mpirun itself keeps its own libraries.
    Environment exported(std::vector<std::string>{});
    for (const std::string& assignment : own.assignments())
      if (assignment.starts_with("PLUMB_") || assignment.starts_with("FI_") ||
          assignment.starts_with("LD_LIBRARY_PATH=") || assignment.starts_with("LD_AUDIT="))
        exported.assign({assignment});
    exported.assign(options.environment);
    exported.assign(program.environment);
    put_plumb_in_front(exported);
    for (const std::string& assignment : exported.assignments())
      words.insert(words.end(), {"-x", assignment});

    if (options.valgrind) {
      const std::vector<std::string> prefix = valgrind_command();
      words.insert(words.end(), prefix.begin(), prefix.end());
      words.push_back("--suppressions=" + library_folder() + "/../../share/plumb/clusters.supp");
    }
    words.insert(words.end(), program.arguments.begin(), program.arguments.end());
  }
  become(mpirun, words, own);
}

}  // namespace plumb::launch
