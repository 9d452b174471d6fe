#pragma once

#include <unordered_map>

#include "src/audit/record/collection.hpp"
#include "src/events/application_call.hpp"
#include "src/events/events.hpp"

// This folder is the part of the audit that writes a collection while the job runs.
namespace plumb::record {

// One rank's share of a recording. A single rank speaks for each call and communicator, so counts
// are those of the whole job and nothing grows with its size; the others add only their time.
class Recorder final : public Events {
 public:
  explicit Recorder(Device& device);

  // Collective over the job. Rank 0 writes the whole job's collection.
  void save();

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

  void called(const CollectiveArguments& arguments, Operation::Form form) override;
  void ended(const CollectiveArguments& arguments, Operation::Form form, Choice choice,
             int64_t nanoseconds) override;
  void constructing(const Party& parent, Operation::Form form) override;
  void constructed(const Party& party) override;
  void freed(const void* owner) override;

  Collection finish();
  void add_buffers(const CollectiveArguments& arguments, RecordedCall& call);
  static std::string_view encoded(const Layout& layout, EncodedLayout& last);

  Device& device_;
  std::string path_;
  int64_t started_;
  Collection spoken_{most_bytes_a_rank};
  // Time in calls that another rank speaks for, under the fields that all ranks agree on.
  Collection attended_{most_bytes_a_rank};
  // By the call in progress, of which each thread has its own.
  std::unordered_map<const ApplicationCall*, Construction> constructions_;
  std::unordered_map<const void*, Life> lives_;
  EncodedLayout last_sent_;
  EncodedLayout last_received_;
};

}  // namespace plumb::record
