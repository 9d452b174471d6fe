#include "device/platform/affinity.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdio>
#include <string>

#include "device/core/error.hpp"
#include "device/platform/file_descriptor.hpp"

namespace plumb {
namespace {

// Room for 16,384 processors, where one cpu_set_t holds 1,024.
struct AffinityMask {
  cpu_set_t sets[16] = {};
};

std::string first_page_of(const std::string& path) {
  const FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  char text[4096];
  const ssize_t length = file ? read(file.get(), text, sizeof text) : 0;
  return {text, static_cast<size_t>(std::max<ssize_t>(length, 0))};
}

// `text` holds a quota and its period. No quota is "max" or -1.
void limit_by_quota(CpuQuota& tightest, const std::string& folder, const std::string& text) {
  long quota = 0;
  long period = 0;
  struct stat status {};
  if (std::sscanf(text.c_str(), "%ld %ld", &quota, &period) != 2 || quota <= 0 || period <= 0 ||
      (quota + period - 1) / period > tightest.processors || stat(folder.c_str(), &status) != 0)
    return;
  tightest = {static_cast<int>((quota + period - 1) / period), status.st_ino};
}

// This process's control group on the line of /proc/self/cgroup that holds `marker`.
std::string control_group(const std::string& listing, std::string_view marker) {
  const size_t line = listing.find(marker);
  if (line == std::string::npos) return "";
  const size_t start = listing.find('/', line);
  if (start == std::string::npos) return "";
  return listing.substr(start, listing.find('\n', start) - start);
}

// Calls `visit` for a control group and each one above it, since all their quotas apply.
template <class Visit>
void climb_control_groups(std::string group, Visit visit) {
  if (group == "/") group.clear();
  for (; !group.empty(); group.erase(group.rfind('/'))) visit(group);
  visit(group);
}

}  // namespace

Processors allowed_processors() {
  AffinityMask mask;
  if (sched_getaffinity(0, sizeof mask, mask.sets) != 0)
    fail_with_errno("cannot read this process's affinity");
  const size_t count = CPU_COUNT_S(sizeof mask, mask.sets);
  Processors processors;
  for (int one = 0; processors.size() < count; ++one)
    if (CPU_ISSET_S(one, sizeof mask, mask.sets)) processors.push_back(one);
  return processors;
}

bool bind_to_processors(const Processors& processors) {
  AffinityMask mask;
  for (const int one : processors) CPU_SET_S(one, sizeof mask, mask.sets);
  return sched_setaffinity(0, sizeof mask, mask.sets) == 0;
}

CpuQuota cpu_quota() {
  CpuQuota quota;
  const std::string listing = "\n" + first_page_of("/proc/self/cgroup");
  climb_control_groups(control_group(listing, "\n0::"), [&](const std::string& group) {
    const std::string folder = "/sys/fs/cgroup" + group;
    limit_by_quota(quota, folder, first_page_of(folder + "/cpu.max"));
  });
  // The same in version 1 of control groups.
  const std::string_view marker = listing.find(":cpu:") != std::string::npos ? ":cpu:" : ":cpu,";
  climb_control_groups(control_group(listing, marker), [&](const std::string& group) {
    const std::string folder = "/sys/fs/cgroup/cpu" + group;
    limit_by_quota(
        quota, folder,
        first_page_of(folder + "/cpu.cfs_quota_us") + first_page_of(folder + "/cpu.cfs_period_us"));
  });
  return quota;
}

int usable_processor_count() {
  return std::min(static_cast<int>(allowed_processors().size()), cpu_quota().processors);
}

}  // namespace plumb
