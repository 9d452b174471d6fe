#pragma once

#include "device/collective/view.hpp"
#include "src/mpi/file/striping.hpp"
#include "src/mpi/info/info.hpp"

namespace plumb::mpi {

// When a collective access goes through aggregators.
enum class Aggregation : int32_t { automatic, always, never };

// When every access to a file takes a lock. `automatic` is on NFS.
enum class Locking { automatic, always, never };

// The hints in force on a file. An unknown key or a bad value is ignored, as the standard asks.
struct FileHints {
  // The settings' values, for a file that these ranks open.
  static FileHints defaults(const View& view);
  void apply(const Info* info, int ranks);
  // Only when the file is opened.
  void apply_striping(const Info* info);
  Ref<Info> to_info() const;
  AggregationPlan aggregation_plan() const {
    return aligned_to(striping, {buffer_bytes, aggregators});
  }

  int64_t buffer_bytes = 0;
  int aggregators = 1;
  // That the ranks are spread over.
  int64_t nodes = 1;
  Aggregation writes = Aggregation::automatic;
  Aggregation reads = Aggregation::automatic;
  // This counts from the next view on.
  bool sieves_writes = true;
  // These count only when the file is opened.
  Striping striping;
  int permissions = 0666;
  bool pointer_in_memory = true;
  Locking locking = Locking::automatic;
};

}  // namespace plumb::mpi
