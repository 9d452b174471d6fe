#pragma once

#include "device/connection/connection_table.hpp"
#include "device/progress/progress.hpp"

namespace plumb {

class AlgorithmTable;
class AlgorithmTables;
class Areas;
class NodeMemory;
struct DeleteAreas {
  void operator()(Areas* areas) const;
};

// The parts of a device that collectives use. The first four are those of one shard.
struct Services {
  Ledger& ledger;
  Pool& pool;
  Messenger& messenger;
  Progress& progress;
  const Directory& directory;
  AlgorithmTables& algorithm_tables;
  // 0 for the main one.
  uint32_t shard = 0;
  // Every rank of the job can copy to and from the others on its node.
  bool cross_process_copy = false;
  // Null where there are no areas.
  NodeMemory* node_memory = nullptr;
};

// A geometry as collectives see it. They can neither create nor destroy one.
class View {
 public:
  View(Services& services, ContextId context, Ref<const ConnectionTable> members, int rank)
      : services_(services), context_(context), members_(std::move(members)), rank_(rank) {}
  virtual ~View() = default;

  Services& services() const { return services_; }
  ContextId context() const { return context_; }
  const ConnectionTable& members() const { return *members_; }
  int rank() const { return rank_; }
  int size() const { return members_->size(); }
  // Null for a view that is no geometry; its collectives use algorithms that always work.
  const AlgorithmTable* algorithms() const { return algorithms_; }

  // Null until a collective has wanted one.
  std::unique_ptr<Areas, DeleteAreas>& areas() { return areas_; }

  // Members call collectives in one order, so a count names the same call on each.
  int next_tag() { return static_cast<int>(calls_++ << 1 & INT32_MAX); }
  // Nonblocking calls are counted apart, as in other libraries, so that ranks may order one
  // differently against a blocking call. The standard forbids that, but programs do it.
  int next_nonblocking_tag() { return static_cast<int>(nonblocking_calls_++ << 1 & INT32_MAX) | 1; }
  // A persistent collective keeps its tag for good, so these come from a range of their own.
  int next_persistent_tag() { return -2 - static_cast<int>(persistent_calls_++ % (1 << 30)); }
  // The library's own exchanges are counted apart from the application's collectives, and each
  // purpose has its own range of tags. A call made out of order can so never take their messages.
  enum class Purpose { step_of_a_call, refill, comparison };
  static int internal_tag(Purpose purpose, uint32_t count) {
    return INT32_MIN + (static_cast<int>(purpose) << 28) + static_cast<int>(count % (1 << 28));
  }
  int next_internal_tag(Purpose purpose = Purpose::step_of_a_call) {
    return internal_tag(purpose, internal_calls_++);
  }

  // Keeps the view whole while it exists.
  class Pin {
   public:
    explicit Pin(View& view) : view_(view) { ++view_.pins_; }
    Pin(const Pin&) = delete;
    Pin& operator=(const Pin&) = delete;
    ~Pin() {
      if (--view_.pins_ == 0) view_.unpinned();
    }
    View& view() const { return view_; }

   private:
    View& view_;
  };

 protected:
  virtual void unpinned() {}

  Services& services_;
  ContextId context_;
  Ref<const ConnectionTable> members_;
  const AlgorithmTable* algorithms_ = nullptr;
  std::unique_ptr<Areas, DeleteAreas> areas_;
  int rank_;
  // The owner's own pin is the first.
  uint32_t pins_ = 1;
  uint32_t calls_ = 0;
  uint32_t nonblocking_calls_ = 0;
  uint32_t persistent_calls_ = 0;
  uint32_t internal_calls_ = 0;
};

}  // namespace plumb
