#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace plumb {

enum class Resource : uint8_t {
  geometry,
  context,
  connection_table,
  algorithm_table,
  connection,
  operation,
  pooled_block,
  endpoint,
  memory_region,
  node_area,
};
inline constexpr size_t resource_kinds = 10;

std::string_view name_of(Resource resource);

// Counts a device's live objects. It must read zero once the device has finalized.
class Ledger {
 public:
  void add(Resource resource) { ++live_[static_cast<size_t>(resource)]; }
  void remove(Resource resource) { --live_[static_cast<size_t>(resource)]; }
  int64_t live(Resource resource) const {
    return live_[static_cast<size_t>(resource)] + (next_ ? next_->live(resource) : 0);
  }
  // For a shard, which counts under a lock of its own. `live` includes it until `absorb_parts`.
  void add_part(Ledger& part) { part.next_ = std::exchange(next_, &part); }
  void absorb_parts() {
    for (size_t kind = 0; kind < resource_kinds; ++kind) live_[kind] = live(Resource(kind));
    next_ = nullptr;
  }
  bool is_zero() const { return live_ == decltype(live_){}; }
  // Such as "2 geometry, 1 connection".
  std::string describe() const;

 private:
  std::array<int64_t, resource_kinds> live_{};
  Ledger* next_ = nullptr;
};

// A member that enters its owner in the ledger for as long as the owner lives.
template <Resource resource>
class LedgerEntry {
 public:
  explicit LedgerEntry(Ledger& ledger) : ledger_(ledger) { ledger_.add(resource); }
  LedgerEntry(const LedgerEntry&) = delete;
  LedgerEntry& operator=(const LedgerEntry&) = delete;
  ~LedgerEntry() { ledger_.remove(resource); }
  Ledger& ledger() const { return ledger_; }

 private:
  Ledger& ledger_;
};

}  // namespace plumb
