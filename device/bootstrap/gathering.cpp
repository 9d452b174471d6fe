#include "device/bootstrap/gathering.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <map>

#include "device/bootstrap/memory_offer.hpp"
#include "device/core/error.hpp"
#include "device/platform/whole_file.hpp"

namespace plumb {
namespace {

uint64_t key_of_own_node() {
  struct stat network {};
  if (stat("/proc/self/ns/net", &network) != 0) fail_with_errno("cannot tell which node this is");
  return std::hash<std::string>()(
      fmt::format("{} {} {}", read_whole_file("/proc/sys/kernel/random/boot_id", 64),
                  network.st_ino, geteuid()));
}

class GatheringBootstrap final : public Bootstrap {
 public:
  GatheringBootstrap(int rank, int size, AllGather all_gather)
      : all_gather_(std::move(all_gather)), size_(size) {
    struct Greeting {
      uint64_t node;
      int32_t rank;
      uint32_t job;
    };
    const std::vector<Greeting> all = gather(Greeting{key_of_own_node(), rank, fresh_job_id()});
    std::map<uint64_t, int> numbers;
    std::vector<int> nodes(size);
    for (int other = 0; other < size; ++other) {
      if (all[other].rank != other)
        fail(Fault::invalid_argument,
             "the allgather put the bytes of rank {} in the place of rank {}", all[other].rank,
             other);
      nodes[other] = numbers.try_emplace(all[other].node, numbers.size()).first->second;
    }
    identity_.job = make_ref<Job>(all[0].job, std::move(nodes));
    identity_.rank = rank;
    identity_.universe_size = size;
    neighbours_ = identity_.job->ranks_on(identity_.job->node_of(rank));
    if (neighbours_[0] == rank && neighbours_.size() > 1)
      publish("arena", arena_offer_.emplace().ticket());
    publish("host", Bootstrap::host_of(rank));
    fence();
  }

  const Identity& identity() const override { return identity_; }

  SharedMapping map_node_arena(size_t bytes) override {
    if (!arena_offer_) return SharedMapping(claim_memory(lookup(neighbours_[0], "arena")));
    SharedMapping arena =
        arena_offer_->serve_arena(bytes, static_cast<int>(neighbours_.size()) - 1);
    arena_offer_.reset();
    return arena;
  }

  // A rank's record holds, for each value, its key, a blank, its length, a blank and its bytes.
  void publish(std::string_view key, std::string_view value) override {
    own_record_ += fmt::format("{} {} {}", key, value.size(), value);
  }
  void fence() override {
    const std::vector<uint64_t> lengths = gather(uint64_t{own_record_.size()});
    record_bytes_ = *std::max_element(lengths.begin(), lengths.end());
    if (record_bytes_ > longest_record || lengths[identity_.rank] != own_record_.size())
      fail(Fault::invalid_argument, "the allgather gave other bytes than the ranks gave it");
    std::string padded = own_record_;
    padded.resize(record_bytes_);
    records_.resize(record_bytes_ * size_);
    all_gather_(std::as_bytes(std::span(padded)), std::as_writable_bytes(std::span(records_)));
  }
  std::string lookup(int rank, std::string_view key) override {
    const std::string record = records_.substr(rank * record_bytes_, record_bytes_);
    for (size_t at = 0, blank = 0; (blank = record.find(' ', at)) != std::string::npos;) {
      char* end = nullptr;
      const size_t length = std::min(std::strtoul(&record[blank + 1], &end, 10), record_bytes_);
      const size_t start = std::min<size_t>(end + 1 - record.data(), record.size());
      if (record.compare(at, blank - at, key) == 0) return record.substr(start, length);
      at = start + length;
    }
    fail(Fault::unavailable, "the allgather brought no {} from rank {}", key, rank);
  }
  std::string host_of(int rank) override { return lookup(rank, "host"); }

 private:
  static constexpr size_t longest_record = 1 << 16;

  template <class T>
  std::vector<T> gather(const T& mine) const {
    std::vector<T> all(size_);
    all_gather_(std::as_bytes(std::span(&mine, 1)), std::as_writable_bytes(std::span(all)));
    return all;
  }

  AllGather all_gather_;
  int size_;
  Identity identity_;
  std::vector<int> neighbours_;
  std::optional<MemoryOffer> arena_offer_;
  std::string own_record_;
  std::string records_;
  size_t record_bytes_ = 0;
};

}  // namespace

std::unique_ptr<Bootstrap> open_gathering_bootstrap(int rank, int size, AllGather all_gather) {
  reserve_standard_descriptors();
  return std::make_unique<GatheringBootstrap>(rank, size, std::move(all_gather));
}

}  // namespace plumb
