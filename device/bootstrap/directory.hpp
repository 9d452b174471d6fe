#pragma once

#include <compare>
#include <vector>

#include "device/bootstrap/job.hpp"

namespace plumb {

// A process as this device numbers it. Its own job comes first, by rank; each connected job gets
// a range after that. The number means nothing to another job: send a ProcessName.
enum class ProcessId : int32_t {};

struct ProcessName {
  uint32_t job;
  int32_t rank;
  auto operator<=>(const ProcessName&) const = default;
};

// Every process that a device knows of.
class Directory {
 public:
  Directory(Ref<const Job> own_job, int rank) : own_(std::move(own_job)), rank_(rank) {}

  ProcessId self() const { return ProcessId{rank_}; }
  const Job& own_job() const { return *own_; }
  bool in_own_job(ProcessId process) const { return static_cast<int>(process) < own_->size(); }

  const Job& job_of(ProcessId process) const;
  ProcessName name_of(ProcessId process) const;
  // Throws Fault::unavailable for a job that is not known.
  ProcessId find(ProcessName name) const;
  const Job* find_job(uint32_t id) const;
  // Equal for the processes that share memory. Different jobs count as different nodes.
  uint64_t node_of(ProcessId process) const;

  // A domain is a set of a node's ranks that share a last-level cache and a NUMA node. These are
  // asked only about processes on this node.
  int domain_of(ProcessId process) const;
  bool has_domains() const { return !domains_.empty() || own_->has_domains(); }
  // What the ranks of this node have found, by ascending rank. It overrides the job's account.
  void set_domains(std::vector<std::pair<int, int>> ranks_and_domains) {
    domains_ = std::move(ranks_and_domains);
  }

  std::vector<uint32_t> connected_jobs() const;
  // Does nothing for a job that is known already.
  void add(Ref<const Job> job);
  // The job's numbers are not used again.
  void remove(uint32_t job);

 private:
  struct Connected {
    Ref<const Job> job;
    int first;
  };
  const Connected& connected(ProcessId process) const;

  Ref<const Job> own_;
  int rank_;
  int next_ = own_->size();
  std::vector<Connected> connected_;
  std::vector<std::pair<int, int>> domains_;
};

}  // namespace plumb
