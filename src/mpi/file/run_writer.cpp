#include "src/mpi/file/run_writer.hpp"

#include <algorithm>

#include "device/bootstrap/local_channel.hpp"
#include "device/data/buffer.hpp"

namespace plumb::mpi {
namespace {

constexpr size_t most_runs_for_a_lock = 8192;
// The image stays in the processor's cache.
constexpr int64_t most_sieved_bytes = 256 << 10;
// Fewer do not repay the read and the two further locks.
constexpr size_t least_sieved_runs = 6;

constexpr int64_t region_start = PosixFile::end_of_data;
constexpr int64_t region_bytes = INT64_MAX - region_start;

// Keeps out the processes that write short runs without a lock, unless there is one already.
class SievePermit {
 public:
  explicit SievePermit(const PosixFile& file)
      : file_(file), is_granted_(file.try_lock(region_start, region_bytes, false)) {}
  SievePermit(const SievePermit&) = delete;
  SievePermit& operator=(const SievePermit&) = delete;
  ~SievePermit() {
    if (is_granted_) file_.unlock(region_start, region_bytes);
  }
  bool is_granted() const { return is_granted_; }

 private:
  const PosixFile& file_;
  bool is_granted_;
};

}  // namespace

void Sieving::expect_short_runs(bool expected) {
  if (std::exchange(holds_byte_, false)) file_.unlock(region_start, region_bytes);
  sieves_ = takes_part_ && expected && file_.is_readable();
}

bool Sieving::may_write_without_lock() {
  if (!takes_part_) return true;
  if (!sieves_ && !holds_byte_)
    holds_byte_ = file_.try_lock(region_start + fresh_job_id() % region_bytes, 1, true);
  return holds_byte_;
}

void RunWriter::add(int64_t position, std::span<const std::byte> data) {
  if (data.size() > short_run_bytes || !sieving_.takes_part_ || sieving_.holds_byte_)
    return file_.write(position, data);
  runs_.push_back({position, data});
  if (runs_.size() == most_runs_for_a_lock) finish();
}

void RunWriter::finish() {
  if (runs_.empty()) return;
  std::optional<PosixFile::RangeLock> lock;
  if (!is_locked_ && !sieving_.may_write_without_lock()) {
    int64_t start = INT64_MAX;
    int64_t end = 0;
    for (const Run& run : runs_) {
      start = std::min(start, run.position);
      end = std::max(end, run.end());
    }
    lock.emplace(file_, start, end, true);
  }
  sieving_.sieves_ ? write_in_groups() : write_each(runs_);
  runs_.clear();
}

void RunWriter::write_each(std::span<const Run> runs) const {
  for (const Run& run : runs) file_.write(run.position, run.data);
}

// A run joins a group if it and its gap are read and written back sooner than one more call.
void RunWriter::write_in_groups() {
  const auto joins = [](const Run& first, const Run& last, const Run& next) {
    return next.position >= last.end() &&
           next.end() - last.end() <= static_cast<int64_t>(short_run_bytes) &&
           next.end() - first.position <= most_sieved_bytes;
  };
  std::optional<SievePermit> permit;
  for (std::span<const Run> rest = runs_; !rest.empty();) {
    size_t count = 1;
    while (count < rest.size() && joins(rest[0], rest[count - 1], rest[count])) ++count;
    if (count >= least_sieved_runs && !permit) permit.emplace(file_);
    if (count >= least_sieved_runs && permit->is_granted())
      sieve(rest.first(count));
    else
      write_each(rest.first(count));
    rest = rest.subspan(count);
  }
}

void RunWriter::sieve(std::span<const Run> runs) {
  const int64_t start = runs.front().position;
  const size_t bytes = runs.back().end() - start;
  if (image_.size() < bytes) image_.resize(bytes);
  const std::span image(image_.data(), bytes);
  std::ranges::fill(image.subspan(file_.read(start, image)), std::byte{});
  const Buffer places(image.data(), bytes);
  for (const Run& run : runs) places.unpack(run.position - start, run.data);
  file_.write(start, image);
}

}  // namespace plumb::mpi
