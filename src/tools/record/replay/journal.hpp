#pragma once

#include <atomic>

#include "device/platform/shared_mapping.hpp"
#include "src/tools/record/replay/cases.hpp"

namespace plumb::record {

// Memory that a supervisor shares with its worker: what to run, and how far it has come. So a crash
// or a hang is pinned on its case too.
class Journal {
 public:
  struct Header {
    Limits limits;
    size_t cases;
    // The case that is running. Past the last, the worker is finalizing.
    std::atomic<size_t> position;
    std::atomic<size_t> not_served;
    std::atomic<bool> has_begun;
    std::atomic<bool> has_cause;
    char cause[1024];
  };

  // The cases must all be of one mode and, on processes, of one size.
  Journal(std::string_view collection, std::span<const Case> cases, const Limits& limits);
  // The worker's side, from the ticket of a MemoryOffer.
  explicit Journal(const std::string& ticket);

  const SharedMemory& memory() const { return memory_; }
  Header& header() const { return *reinterpret_cast<Header*>(mapping_.data()); }
  std::span<Case> cases() const { return {reinterpret_cast<Case*>(&header() + 1), header().cases}; }
  std::string_view collection() const;
  // Only the first is kept.
  void complain(std::string_view cause) const;

 private:
  SharedMemory memory_;
  SharedMapping mapping_;
};

// Runs the journal's cases from its position on. Returns the exit status.
int run_worker(const Journal& journal);

}  // namespace plumb::record
