#pragma once

#include "device/collective/scratch_array.hpp"
#include "src/mpi/coll/arguments.hpp"
#include "src/mpi/comm/comm.hpp"
#include "src/mpi/op/op.hpp"

namespace plumb::mpi {

// A collective's arguments, checked and turned into the device's terms. It holds the datatypes and
// the op, and keeps no pointer to the application's arrays of counts, displacements or types.
class Plan {
 public:
  // Raises for a bad argument, before anything is sent.
  Plan(Comm& comm, const Arguments& arguments);
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;

  Comm& comm() const { return comm_; }
  const Call& call() const { return call_; }
  // Null if nothing is reduced here.
  Op* op() const { return op_; }

  // Elements of one type. The type is null where the arguments mean nothing on this rank; the count
  // is 0 for an empty type. In place, the description is that of the buffer in use.
  struct Portion {
    Datatype* type;
    int64_t count;
  };
  // How many blocks a side has: one for each peer or neighbour, else 1, or 0 if it means nothing
  // here. A broadcast has only a receiving side, also at its root.
  int blocks_sent() const { return send_.blocks; }
  int blocks_received() const { return receive_.blocks; }
  Portion sent(int block) const { return portion(send_, call_.in, block); }
  Portion received(int block) const { return portion(receive_, call_.out, block); }

 private:
  struct Names;
  struct Listed {
    Listed(Pool& pool, size_t count) : blocks(pool, count) {}
    ScratchArray<Buffer> blocks;
    std::vector<Kept<Datatype>> types;  // where each block has its own
  };
  struct Held {
    Kept<Datatype> type;
    std::optional<Listed> listed;  // where blocks vary
    int blocks = 0;
    bool is_cut = false;
  };
  static Portion portion(const Held& held, const Blocks& data, int block);

  Blocks one_block(const Side& side, Held& held, const Names& names);
  Blocks blocks(const Side& side, Held& held, const Names& names, int count);
  [[gnu::noinline]] Blocks listed_blocks(const Side& side, Held& held, const Names& names);
  Blocks own_block(const Blocks& all, const Held& theirs, Held& held, int rank);
  void bind(OpHandle op, Datatype& type);
  bool take_root();
  bool takes_in_place(const Side& side);
  void reject_aliases(const Arguments& arguments) const;
  [[gnu::noinline]] bool own_blocks_overlap() const;

  void plan_bcast(const Arguments& arguments);
  void plan_reduction(const Arguments& arguments);
  void plan_reduce_scatter(const Arguments& arguments);
  void plan_gather(const Arguments& arguments);
  void plan_scatter(const Arguments& arguments);
  void plan_allgather(const Arguments& arguments);
  void plan_alltoall(const Arguments& arguments);
  [[gnu::noinline]] void plan_neighbours(const Arguments& arguments);

  Comm& comm_;
  Call call_;
  int root_;
  Op* op_ = nullptr;
  Held send_;
  Held receive_;
  std::optional<BoundOp> bound_;
};

// What the arguments of one side are called, for messages.
struct Plan::Names {
  const char* buffer;
  const char* count;
  const char* type;
  const char* counts;
  const char* displacements;
  const char* types;

  static const Names send;
  static const Names receive;
  static const Names broadcast;
  static const Names operands;
  static const Names result;
  static const Names scattered_result;
};

}  // namespace plumb::mpi
