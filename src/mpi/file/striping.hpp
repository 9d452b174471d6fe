#pragma once

#include <cstdint>
#include <span>

namespace plumb::mpi {

// How a file is dealt out to a parallel file system's servers. A 0 is unknown, or the default.
struct Striping {
  int64_t unit = 0;
  // The number of servers; -1 asks for all.
  int64_t factor = 0;

  bool is_given() const { return unit != 0 || factor != 0; }
};

// How a collective access is shared out.
struct AggregationPlan {
  int64_t buffer_bytes = 0;
  int aggregators = 1;
  // A small access may use a smaller buffer, of a multiple of this.
  int64_t granule_bytes = 64 << 10;
};

// The nearest plan in which no two aggregators write to one stripe, and, where that costs under
// half of them, each writes to the same servers in every round.
AggregationPlan aligned_to(Striping striping, AggregationPlan wanted);

// Lustre's user interface, for which no header need be installed.
namespace lustre {

// To open a new file whose layout is yet to be set.
extern const int delayed_layout_flags;
// A file that has a layout keeps it, and one that Lustre refuses gives way to the default.
void set_layout(int descriptor, Striping striping);
// Of a layout that changes along the file, that of its end.
Striping layout_of(int descriptor);

}  // namespace lustre
}  // namespace plumb::mpi
