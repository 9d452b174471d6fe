#include "src/tools/record/inputs.hpp"

#include <dirent.h>
#include <sys/stat.h>

#include <charconv>
#include <memory>
#include <numeric>
#include <queue>

#include "device/core/error.hpp"
#include "device/core/text.hpp"
#include "device/platform/whole_file.hpp"

namespace plumb::record {
namespace {

void merge_file(const std::string& path, Collection& into) {
  const std::string bytes = read_whole_file(path, most_collection_bytes);
  try {
    if (!into.merge(Collection::decode(bytes)))
      fail(Fault::exhausted, "with it the collection passes the limit of {} bytes",
           most_collection_bytes);
  } catch (const Error& error) {
    fail(error.fault(), "{}: {}", printable(path), error.what());
  }
}

// 0 for anything else.
uint64_t whole_number_in(std::string_view text) {
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? value : 0;
}

}  // namespace

std::vector<std::string> collections_in(const std::string& folder) {
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(folder.c_str()), closedir);
  if (!listing) fail_with_errno("cannot read " + printable(folder));
  std::vector<std::string> paths;
  while (const dirent* file = readdir(listing.get()))
    if (std::string_view(file->d_name).ends_with(collection_suffix))
      paths.push_back(fmt::format("{}/{}", folder, file->d_name));
  std::sort(paths.begin(), paths.end());
  return paths;
}

Collection read_collections(const std::vector<std::string>& paths) {
  Collection all;
  for (const std::string& path : paths) {
    struct stat status {};
    if (stat(path.c_str(), &status) != 0 || !S_ISDIR(status.st_mode)) {
      merge_file(path, all);
      continue;
    }
    const std::vector<std::string> files = collections_in(path);
    if (files.empty())
      fail(Fault::invalid_argument, "{} has no {} file; a job writes one in MPI_Finalize",
           printable(path), collection_suffix);
    for (const std::string& file : files) merge_file(file, all);
  }
  return all;
}

Partition Partition::parse(std::string_view text) {
  const size_t slash = text.find('/');
  const Partition partition{whole_number_in(text.substr(0, slash)),
                            slash == text.npos ? 0 : whole_number_in(text.substr(slash + 1))};
  if (partition.part == 0 || partition.part > partition.parts)
    fail(Fault::invalid_argument, "--partition {} is not K/N with K from 1 to N, such as 2/3",
         printable(text));
  return partition;
}

std::vector<size_t> Partition::share_of(const std::vector<uint64_t>& costs) const {
  std::vector<size_t> order(costs.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](size_t one, size_t other) { return costs[one] > costs[other]; });
  using Load = std::pair<uint64_t, uint64_t>;  // the cost so far, and the part
  std::priority_queue<Load, std::vector<Load>, std::greater<>> loads;
  for (uint64_t each = 1; each <= std::min<uint64_t>(parts, costs.size()); ++each)
    loads.emplace(0, each);
  std::vector<size_t> share;
  for (const size_t task : order) {
    const Load lightest = loads.top();
    loads.pop();
    loads.emplace(lightest.first + costs[task], lightest.second);
    if (lightest.second == part) share.push_back(task);
  }
  std::sort(share.begin(), share.end());
  return share;
}

}  // namespace plumb::record
