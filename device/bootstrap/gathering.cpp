#include "device/bootstrap/gathering.hpp"

#include <algorithm>

#include "device/bootstrap/exchange.hpp"
#include "device/core/error.hpp"

namespace plumb {
namespace {

class GatheringBootstrap final : public ExchangeBootstrap {
 public:
  GatheringBootstrap(int rank, int size, AllGather all_gather)
      : all_gather_(std::move(all_gather)), size_(size) {
    struct Greeting {
      uint64_t node;
      int64_t rank;
    };
    const std::vector<Greeting> all = gather(Greeting{key_of_own_node(), rank});
    for (int other = 0; other < size; ++other)
      if (all[other].rank != other)
        fail(Fault::invalid_argument,
             "the allgather put the bytes of rank {} in the place of rank {}", all[other].rank,
             other);
    identity_.rank = rank;
    identity_.universe_size = size;
    identity_.launcher_name = "the application's own";
    meet(nodes_by_key(size, [&](int other) { return all[other].node; }));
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
