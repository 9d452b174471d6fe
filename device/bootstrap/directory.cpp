#include "device/bootstrap/directory.hpp"

#include <algorithm>

#include "device/core/error.hpp"

namespace plumb {

const Directory::Connected& Directory::connected(ProcessId process) const {
  const int number = static_cast<int>(process);
  const auto found = std::partition_point(
      connected_.begin(), connected_.end(),
      [&](const Connected& entry) { return entry.first + entry.job->size() <= number; });
  if (found == connected_.end() || number < found->first)
    fail(Fault::unavailable, "a process belongs to a job that is no longer connected");
  return *found;
}

const Job& Directory::job_of(ProcessId process) const {
  return in_own_job(process) ? *own_ : *connected(process).job;
}

ProcessName Directory::name_of(ProcessId process) const {
  if (in_own_job(process)) return {own_->id(), static_cast<int>(process)};
  const Connected& entry = connected(process);
  return {entry.job->id(), static_cast<int>(process) - entry.first};
}

ProcessId Directory::find(ProcessName name) const {
  if (name.job == own_->id() && name.rank >= 0 && name.rank < own_->size())
    return ProcessId{name.rank};
  for (const Connected& entry : connected_)
    if (entry.job->id() == name.job && name.rank >= 0 && name.rank < entry.job->size())
      return ProcessId{entry.first + name.rank};
  fail(Fault::unavailable, "rank {} of job {:08x} is not connected", name.rank, name.job);
}

const Job* Directory::find_job(uint32_t id) const {
  if (id == own_->id()) return own_.get();
  for (const Connected& entry : connected_)
    if (entry.job->id() == id) return entry.job.get();
  return nullptr;
}

uint64_t Directory::node_of(ProcessId process) const {
  const ProcessName name = name_of(process);
  return uint64_t{name.job} << 32 | static_cast<uint32_t>(job_of(process).node_of(name.rank));
}

int Directory::domain_of(ProcessId process) const {
  const int rank = static_cast<int>(process);
  if (domains_.empty()) return own_->domain_of(rank);
  return std::lower_bound(domains_.begin(), domains_.end(), std::pair(rank, 0))->second;
}

std::vector<uint32_t> Directory::connected_jobs() const {
  std::vector<uint32_t> ids;
  ids.reserve(connected_.size());
  for (const Connected& entry : connected_) ids.push_back(entry.job->id());
  return ids;
}

void Directory::add(Ref<const Job> job) {
  if (find_job(job->id())) return;
  if (job->size() > INT32_MAX - next_)
    fail(Fault::exhausted, "this process has been connected to {} processes, the limit", next_);
  connected_.push_back({job, next_});
  next_ += job->size();
}

void Directory::remove(uint32_t job) {
  std::erase_if(connected_, [&](const Connected& entry) { return entry.job->id() == job; });
}

}  // namespace plumb
