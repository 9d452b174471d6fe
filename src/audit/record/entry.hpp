#pragma once

#include <variant>

#include "device/collective/table/metadata.hpp"

// What a collection tells apart. Texts are views, of the collection that the entry came from.
namespace plumb::record {

inline constexpr size_t most_layout_bytes = 4096;

// Where a communicator's ranks are.
struct Members {
  Shape shape;
  // The size of the first of an intercommunicator's groups; else 0.
  int first_group = 0;
};

// A collective call as its root saw it, or rank 0 where there is none.
struct RecordedCall {
  Collective collective = Collective::barrier;
  Operation::Form form = Operation::blocking;
  Members members;
  int root = 0;
  // What the algorithm was chosen on; see Call::bytes.
  uint64_t bytes = 0;
  // The vector, or one block. Of blocks that vary, the largest, rounded up to a power of two.
  uint64_t block_bytes = 0;
  uint64_t element_bytes = 1;
  int neighbours = 0;
  bool in_place = false;
  Operator op = Operator::no_op;
  bool commutative = true;
  // Empty for a call that has no choice.
  std::string_view algorithm;
  int radix = 0;
  // Encoded; empty for a contiguous buffer.
  std::string_view send_layout;
  std::string_view receive_layout;

  bool has_choice() const {
    return static_cast<size_t>(collective) < tabled_collectives &&
           (members.first_group == 0 || collective == Collective::barrier);
  }
};

// How a communicator was made, used and ended.
struct LifeCycle {
  // Such as "MPI_Comm_split".
  std::string_view constructor;
  // The communicator's own, if not all of a parent took part.
  Shape parent;
  Members members;
  // A bit for each Collective that was called on it.
  uint32_t collectives = 0;
  bool freed = false;
};

using Entry = std::variant<RecordedCall, LifeCycle>;

// Appends bytes that are equal just for equal entries.
void encode_entry(const Entry& entry, std::string& into);
// Throws Fault::protocol unless the bytes are one entry that a job could have recorded.
Entry decode_entry(std::string_view bytes);

Ref<const Layout> layout_in(std::string_view encoded);
const Members& members_of(const Entry& entry);

// For people: "4 on 2 nodes", "iallreduce", "1.5 KiB" and a whole entry.
std::string describe(const Members& members);
std::string call_name(const RecordedCall& call);
std::string describe_size(uint64_t bytes);
std::string describe_details(const Entry& entry);
std::string describe(const Entry& entry);

}  // namespace plumb::record
