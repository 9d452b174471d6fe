#include "device/bootstrap/single.hpp"

#include <spawn.h>
#include <sys/wait.h>

#include <cerrno>
#include <mutex>

#include "device/bootstrap/local.hpp"
#include "device/bootstrap/local_channel.hpp"
#include "device/core/error.hpp"
#include "device/platform/module.hpp"
#include "device/platform/topology.hpp"

namespace plumb {
namespace {

// A plumbrun that serves this process, which it treats as the one rank of its first job.
class OwnLauncher {
 public:
  OwnLauncher() {
    FileDescriptor listener = listen_for_ranks();
    const std::string address = address_of_listener(listener);
    std::string program = library_folder() + "/../../bin/plumbrun";
    std::string flag = "--serve";
    char* const arguments[] = {program.data(), flag.data(), nullptr};

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, listener.get(), STDIN_FILENO);
#if __GLIBC_PREREQ(2, 34)
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
#endif
    const int error =
        posix_spawn(&process_, program.c_str(), &actions, nullptr, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    errno = error;
    if (error != 0) fail_with_errno("cannot start " + program);

    listener = {};
    link_ = open_local_bootstrap(address, 0, 0);
  }
  // Waits for the spawned processes, so that none outlives the program that the user started.
  ~OwnLauncher() {
    link_.reset();
    TEMP_FAILURE_RETRY(waitpid(process_, nullptr, 0));
  }

  Bootstrap& link() const { return *link_; }

 private:
  pid_t process_ = 0;
  std::unique_ptr<Bootstrap> link_;
};

class SingleBootstrap : public Bootstrap {
 public:
  SingleBootstrap() {
    identity_.job = make_ref<Job>(fresh_job_id(), 1, 1);
    identity_.universe_size = static_cast<int>(allowed_processors().size());
  }

  const Identity& identity() const override { return identity_; }

  void spawn(const std::vector<SpawnCommand>& commands, const std::string& parent_port) override {
    start_launcher().spawn(commands, parent_port);
  }
  bool publish_name(const std::string& service, const std::string& port) override {
    return start_launcher().publish_name(service, port);
  }
  bool unpublish_name(const std::string& service) override {
    Bootstrap* launcher = started_launcher();
    return launcher && launcher->unpublish_name(service);
  }
  bool lookup_name(const std::string& service, std::string& port) override {
    Bootstrap* launcher = started_launcher();
    return launcher && launcher->lookup_name(service, port);
  }

  void set_active(bool active) override {
    if (Bootstrap* launcher = started_launcher()) launcher->set_active(active);
  }
  [[noreturn]] void abort(int status) override {
    if (Bootstrap* launcher = started_launcher()) launcher->abort(status);
    Bootstrap::abort(status);
  }

 private:
  Bootstrap& start_launcher() {
    const std::lock_guard guard(mutex_);
    if (!launcher_) launcher_.emplace();
    return launcher_->link();
  }
  Bootstrap* started_launcher() {
    const std::lock_guard guard(mutex_);
    return launcher_ ? &launcher_->link() : nullptr;
  }

  Identity identity_;
  // Callers block here with the device's lock dropped.
  std::mutex mutex_;
  std::optional<OwnLauncher> launcher_;
};

}  // namespace

std::unique_ptr<Bootstrap> open_single_bootstrap() { return std::make_unique<SingleBootstrap>(); }

}  // namespace plumb
