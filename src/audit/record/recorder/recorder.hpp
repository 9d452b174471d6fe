#pragma once

#include <unordered_map>

#include "src/audit/record/collection.hpp"
#include "src/mpi/base/entry.hpp"
#include "src/mpi/coll/observer.hpp"

namespace plumb::record {

// One rank's share of a recording. A single rank speaks for each call and communicator, so counts
// are those of the whole job and nothing grows with its size; the others add only their time.
class Recorder final : mpi::CollectiveObserver, mpi::HandleObserver {
 public:
  Recorder();
  ~Recorder();

  // Collective over the job. Gives rank 0 the whole job's collection.
  Collection finish(Device& device);

 private:
  // Bounds the memory of a rank whose calls never repeat.
  static constexpr size_t most_bytes_a_rank = 8 << 20;

  struct Construction {
    const char* call = nullptr;
    Shape parent;
    int64_t started = 0;
  };
  struct Life {
    LifeCycle cycle;
    Tally tally;
  };
  struct EncodedLayout {
    Ref<const Layout> layout;
    std::string bytes;
  };

  void called(const mpi::Plan& plan, Operation::Form form) override;
  void ended(const mpi::Plan& plan, Operation::Form form, Choice choice,
             int64_t nanoseconds) override;
  void constructing(mpi::Comm& parent, Operation::Form form) override;
  void published(mpi::Slot& slot) override;
  void retired(mpi::Slot& slot) override;

  void add_buffers(const mpi::Plan& plan, RecordedCall& call);
  static std::string_view encoded(const Layout& layout, EncodedLayout& last);

  int64_t started_;
  mpi::HandleObserver* displaced_;
  Collection spoken_{most_bytes_a_rank};
  // Time in calls that another rank speaks for, under the fields that all ranks agree on.
  Collection attended_{most_bytes_a_rank};
  // By the call in progress, of which each thread has its own.
  std::unordered_map<const mpi::Entry*, Construction> constructions_;
  std::unordered_map<const mpi::Object*, Life> lives_;
  EncodedLayout last_sent_;
  EncodedLayout last_received_;
};

}  // namespace plumb::record
