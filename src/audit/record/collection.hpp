#pragma once

#include <map>

#include "src/audit/record/entry.hpp"

// This folder has the collection: the file in which a job's collective calls are recorded.
namespace plumb::record {

inline constexpr size_t most_collection_bytes = size_t{256} << 20;
inline constexpr std::string_view collection_suffix = ".plumb";

// Sums stop at the largest number, so the order of additions never matters.
struct Tally {
  uint64_t count = 0;
  // Of all ranks together.
  uint64_t nanoseconds = 0;

  Tally& operator+=(const Tally& other);
};

struct Item {
  // A hash of the entry, so the same in every collection that has it.
  uint64_t id;
  Entry entry;
  Tally tally;
};

// Distinct entries, each with its tally.
class Collection {
 public:
  // The limit is on the encoded size.
  explicit Collection(size_t most_bytes = most_collection_bytes) : most_bytes_(most_bytes) {}

  // Both count what there is no room for as `omitted`, and then return false.
  bool add(const Entry& entry, const Tally& tally);
  bool merge(const Collection& other);

  // In an order that depends on the entries alone. Their texts are this collection's.
  std::vector<Item> items() const;
  size_t size() const { return tallies_.size(); }

  std::string encode() const;
  // Throws Fault::protocol with the cause.
  static Collection decode(std::string_view bytes);
  void add_encoded(std::string_view bytes) { merge(decode(bytes)); }
  // Puts the header and checksum around a body.
  static std::string seal(std::string_view body);

  // The jobs, and their ranks' time from init to finalize.
  Tally jobs;
  Tally omitted;

 private:
  bool add_by_key(const std::string& key, const Tally& tally);

  std::map<std::string, Tally> tallies_;
  size_t most_bytes_;
  size_t bytes_ = 0;
  std::string key_;  // kept for its capacity
};

}  // namespace plumb::record
