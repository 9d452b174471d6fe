#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "device/bootstrap/job.hpp"
#include "device/core/settings.hpp"
#include "device/platform/shared_mapping.hpp"

// This folder joins a process to its job: it learns the rank and the other ranks' places from the
// launcher, and passes addresses and shared memory between ranks before there are messages.
namespace plumb {

// What the launcher tells a process about itself.
struct Identity {
  Ref<const Job> job;
  int rank = 0;
  int application = 0;
  int universe_size = 1;
  // The launcher knows that the node has more ranks than processors, perhaps of several jobs.
  bool oversubscribed = false;
  // A process that all of the node's ranks descend from, as this PID namespace numbers it, or 0.
  pid_t launcher = 0;
  // The port at which the job that spawned this one waits, or empty.
  std::string parent_port;
  // For people, such as "plumbrun".
  std::string launcher_name = "none";
};

struct SpawnCommand {
  std::vector<std::string> arguments;  // the program first
  int processes = 1;
  std::string directory;
  std::vector<std::string> environment;  // NAME=value
};

// A process's tie to its launcher. Calls block, and drive no progress.
class Bootstrap {
 public:
  virtual ~Bootstrap() = default;

  virtual const Identity& identity() const = 0;

  // Waits until every rank has come this far, unless opening has done so. False if one never will.
  virtual bool await_job() { return true; }

  // The same zero-filled memory on each of the node's ranks. Each calls it once, with one size.
  virtual SharedMapping map_node_arena(size_t bytes);

  // Addresses for a job on several nodes: every rank publishes, then fences, and may then look up.
  virtual void publish(std::string_view key, std::string_view value);
  virtual void fence();
  virtual std::string lookup(int rank, std::string_view key);
  virtual std::string host_of(int rank);
  // Waits for the whole job, and moves no data.
  virtual void barrier() { fence(); }

  // Starts a new job whose Identity carries `parent_port`.
  virtual void spawn(const std::vector<SpawnCommand>& commands, const std::string& parent_port);
  // The name service. The first fails for a name in use, the other two for an unknown name.
  virtual bool publish_name(const std::string& service, const std::string& port);
  virtual bool unpublish_name(const std::string& service);
  virtual bool lookup_name(const std::string& service, std::string& port);

  // Whether this process holds MPI open. To exit while it does ends the job.
  virtual void set_active(bool /*active*/) {}
  // Makes the job's status non-zero without ending it. False if the launcher cannot.
  virtual bool set_job_status(int /*status*/) { return false; }
  // A host has fallen silent, so the launcher may be unable to end the job in good order.
  virtual void note_silent_host() {}
  // Ends the whole job with `status`; the caller has already said why.
  [[noreturn]] virtual void abort(int status);
  // The same with status 1, after a report about the whole job, for which this rank is not to
  // blame.
  virtual void abort_after_report() { abort(1); }
};

std::string name_of_this_host();

// The bootstrap for the launcher that started this process: plumbrun, PMIx, PMI or none.
std::unique_ptr<Bootstrap> open_bootstrap(const Settings& settings);

}  // namespace plumb
