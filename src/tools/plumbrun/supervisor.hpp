#pragma once

#include <csignal>

#include "src/tools/plumbrun/starter.hpp"

// This folder is the launcher, which starts a job's ranks on this host and sees them end.
namespace plumb::launch {

// The kernel sends this to the supervisor when the process that the user started has died.
constexpr int orphaned_signal = SIGPWR;

// Runs the jobs of one plumbrun: it is the ranks' parent, answers their requests (requests.cpp),
// and decides what their ends mean (supervisor.cpp).
class Supervisor {
 public:
  // `signals` are blocked in this process.
  Supervisor(const Options& options, const Settings& settings, const sigset_t& signals);
  // Returns the job's status, once no process of it is left but those that it has detached.
  int run();

 private:
  struct Client {
    ControlChannel channel;
    pid_t process;
    // The place that this channel holds.
    Rank* rank = nullptr;
    // From its join until it has asked for the arena.
    std::shared_ptr<Generation> generation;
    bool awaits_job = false;
    bool open() const { return channel.descriptor() >= 0; }
  };

  void start_first_job();
  void turn();
  void take_signals();
  void reap_children();
  void check_deadlines(Watch& watch);
  // After the last rank. A job that has ended well leaves detached processes alone.
  void tend_leftovers(Watch& watch);
  // Called when a rank's child or member has gone.
  void review(Rank& rank);
  void check_for_absentees(LaunchedJob& job);
  void end_awaiting(const Generation& generation, bool have_all_joined);
  // That other rank is then the first cause, and ends the job as soon as its own end is known.
  bool another_vanished_before(const Rank& rank) const;
  // Fails the spawn that waits for the rank, if one does, and otherwise the whole run.
  void blame(Rank& rank, std::string_view what, int status, int64_t grace);
  // The processes get `grace` to end by themselves, then `signal`, and a second later SIGKILL.
  void end_all(int status, int64_t grace, int signal = SIGTERM);
  void note_status(int status);

  void accept_clients();
  void serve(Client& client);
  void drop(Client& client);
  void answer(Client& client, ControlMessage& request);
  void join(Client& client, ControlMessage& request);
  void spawn(Client& client, ControlMessage& request);
  void abandon(LaunchedJob& job, std::string_view reason);
  LaunchedJob& add_job();
  int running_ranks() const;

  const Options& options_;
  int64_t spawn_seconds_;
  FileDescriptor signals_;
  FileDescriptor listener_;
  Output output_;
  Starter starter_;

  std::list<LaunchedJob> jobs_;
  int next_job_ = 0;
  std::list<Client> clients_;
  std::map<std::string, std::string> names_;

  int status_ = 0;
  bool has_children_ = true;
  // Any process, with any job.
  bool has_joined_ = false;
  bool ending_ = false;
  // The user has asked to stop, so output that no one reads is not waited for.
  bool interrupted_ = false;
  int end_signal_ = SIGTERM;
  int leftover_signal_ = SIGTERM;
  int64_t timeout_at_ = no_deadline;
  int64_t leftovers_at_ = no_deadline;
  int64_t signal_at_ = no_deadline;
  int64_t kill_at_ = no_deadline;
};

}  // namespace plumb::launch
