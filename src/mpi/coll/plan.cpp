#include "src/mpi/coll/plan.hpp"

#include "device/collective/dispatch.hpp"
#include "src/mpi/base/argument.hpp"
#include "src/mpi/runtime/runtime.hpp"

namespace plumb::mpi {

const Plan::Names Plan::Names::send{"sendbuf",    "sendcount",          "sendtype",
                                    "sendcounts", "send displacements", "sendtypes"};
const Plan::Names Plan::Names::receive{
    "recvbuf", "recvcount", "recvtype", "recvcounts", "receive displacements", "recvtypes"};
const Plan::Names Plan::Names::broadcast{"buffer", "count", "datatype"};
const Plan::Names Plan::Names::operands{"sendbuf", "count", "datatype"};
const Plan::Names Plan::Names::result{"recvbuf", "count", "datatype"};
const Plan::Names Plan::Names::scattered_result{"recvbuf", "recvcount", "datatype"};

namespace {

int64_t count_in_array(Integers counts, int index, const char* name) {
  if (counts[index] < 0)
    raise(MPI_ERR_COUNT, "{}[{}] is {}, which is negative", name, index, counts[index]);
  return counts[index];
}

int64_t total_of(int64_t each, int blocks, int64_t others = 0) {
  int64_t total = 0;
  if (__builtin_mul_overflow(each, blocks, &total) || __builtin_add_overflow(total, others, &total))
      [[unlikely]]
    raise(MPI_ERR_COUNT, "the counts of all blocks together overflow 63 bits");
  return total;
}

template <class Array>
void require_array(const Array& array, const char* name) {
  if (!array) raise(MPI_ERR_ARG, "the array of {} is a null pointer", name);
}

}  // namespace

Plan::Portion Plan::portion(const Held& held, const Blocks& data, int block) {
  Datatype* type = held.listed && !held.listed->types.empty() ? held.listed->types[block].get()
                                                              : held.type.get();
  if (held.blocks == 0 || !type) return {nullptr, 0};
  const size_t bytes = held.is_cut ? data[block].bytes() : data.bytes();
  return {type, bytes == 0 ? 0 : static_cast<int64_t>(bytes / type->size())};
}

Blocks Plan::one_block(const Side& side, Held& held, const Names& names) {
  const Count count(side.count, names.count);
  held.type = resolve<Datatype>(side.type, names.type);
  held.blocks = 1;
  return held.type->buffer(side.address, count, names.buffer);
}

Blocks Plan::blocks(const Side& side, Held& held, const Names& names, int count) {
  held.blocks = count;
  held.is_cut = true;
  if (side.varies) return listed_blocks(side, held, names);
  const Count each(side.count, names.count);
  held.type = resolve<Datatype>(side.type, names.type);
  return {held.type->buffer(side.address, total_of(each, count), names.buffer),
          each * held.type->size()};
}

Blocks Plan::listed_blocks(const Side& side, Held& held, const Names& names) {
  const bool typed = call_.collective == Collective::neighbor_alltoallw ||
                     call_.collective == Collective::alltoallw;
  if (!typed) held.type = resolve<Datatype>(side.type, names.type);
  if (held.blocks == 0) return {};
  require_array(side.counts, names.counts);
  require_array(side.displacements, names.displacements);
  if (typed) require_array(side.types, names.types);
  Listed& listed = held.listed.emplace(comm_.shard().pool, held.blocks);
  if (typed) listed.types.resize(held.blocks);
  for (int block = 0; block < held.blocks; ++block) {
    const int64_t count = count_in_array(side.counts, block, names.counts);
    if (count == 0) continue;
    if (typed) listed.types[block] = resolve<Datatype>(side.types[block], names.types);
    const Datatype& type = typed ? *listed.types[block] : *held.type;
    int64_t offset = side.displacements[block];
    if (!typed && __builtin_mul_overflow(offset, type.extent(), &offset))
      raise(MPI_ERR_ARG, "the displacement of block {} of {} overflows", block, names.buffer);
    // With MPI_BOTTOM, a displacement in bytes may be the address.
    const void* address = displace(side.address, offset);
    type.buffer(typed && !side.address && offset >= 4096 ? address : side.address, count,
                names.buffer);
    listed.blocks[block] = Buffer(address, count, type.layout());
  }
  return {{}, listed.blocks.data()};
}

// In place, a rank's own block stands for the side that was not given.
Blocks Plan::own_block(const Blocks& all, const Held& theirs, Held& held, int rank) {
  held.type = theirs.type;
  held.blocks = 1;
  return all[rank];
}

bool Plan::own_blocks_overlap() const {
  if (comm_.sides() || send_.blocks == 0 || receive_.blocks == 0 ||
      static_cast<size_t>(call_.collective) >= tabled_collectives)
    return false;
  const Buffer mine = send_.is_cut ? call_.in[comm_.rank()] : Buffer(call_.in);
  const Buffer place = receive_.is_cut ? call_.out[comm_.rank()] : Buffer(call_.out);
  return mine.is_contiguous() && place.is_contiguous() && overlap(mine, place);
}

// Only memory that is certainly on both sides is refused: interleaved layouts may share an address.
void Plan::reject_aliases(const Arguments& arguments) const {
  if (call_.in_place) return;
  const Blocks& in = call_.in;
  const Blocks& out = call_.out;
  const bool same_address = arguments.send.address == arguments.receive.address;
  bool aliased = false;
  if (in.bytes() != 0 && out.bytes() != 0) {
    // A gather from its own block of the result is wrong too, but common, and does no harm.
    const bool may_nest = !call_.reduction && send_.is_cut != receive_.is_cut;
    if (in.is_contiguous() && out.is_contiguous())
      aliased = (same_address || !may_nest) && overlap(in, out);
    else
      aliased = same_address && send_.type == receive_.type;
  } else if (same_address) {
    aliased = own_blocks_overlap();
  }
  if (aliased) [[unlikely]]
    raise(MPI_ERR_BUFFER, "sendbuf and recvbuf overlap; pass MPI_IN_PLACE to use one buffer");
}

void Plan::bind(OpHandle op, Datatype& type) {
  op_ = &resolve<Op>(op, "op");
  if (op_->which() == Operator::replace || op_->which() == Operator::no_op) [[unlikely]]
    raise(MPI_ERR_OP, "op is {}, which only one-sided calls may use", op_->name());
  call_.reduction = &bound_.emplace(*op_, type).reduction();
}

// True on the root.
bool Plan::take_root() {
  if (comm_.sides() && (root_ == MPI_ROOT || root_ == MPI_PROC_NULL)) {
    call_.root = root_ == MPI_ROOT ? root_is_here : root_is_beside;
    return root_ == MPI_ROOT;
  }
  if (root_ < 0 || root_ >= comm_.peers().size()) [[unlikely]]
    raise(MPI_ERR_ROOT, "root is {}, but the {} has {} ranks", shown(root_),
          comm_.sides() ? "remote group" : "communicator", comm_.peers().size());
  call_.root = root_;
  return !comm_.sides() && root_ == comm_.rank();
}

bool Plan::takes_in_place(const Side& side) {
  return call_.in_place = is_in_place(side.address) && !comm_.sides();
}

void Plan::plan_bcast(const Arguments& arguments) {
  take_root();
  if (call_.root == root_is_beside) return;
  call_.out = one_block(arguments.receive, receive_, Names::broadcast);
  call_.bytes = call_.out.bytes();
}

void Plan::plan_reduction(const Arguments& arguments) {
  bool receives = true;
  if (call_.collective == Collective::reduce) receives = take_root();
  if (call_.root == root_is_beside) return;
  if (scans.has(call_.collective)) comm_.require_intra();
  if (receives && takes_in_place(arguments.send))
    call_.in = one_block(arguments.receive, send_, Names::result);
  else if (call_.root != root_is_here)
    call_.in = one_block(arguments.send, send_, Names::operands);
  if (call_.collective == Collective::exscan && comm_.rank() == 0) receives = false;
  if (receives) call_.out = one_block(arguments.receive, receive_, Names::result);
  call_.bytes = receives ? call_.out.bytes() : call_.in.bytes();
  bind(arguments.op, receives ? *receive_.type : *send_.type);
}

void Plan::plan_reduce_scatter(const Arguments& arguments) {
  const Side& given = arguments.receive;
  const int ranks = comm_.size();
  if (given.varies) require_array(given.counts, "recvcounts");
  int64_t total = given.varies ? 0 : total_of(Count(given.count, "recvcount"), ranks);
  for (int rank = 0; given.varies && rank < ranks; ++rank)
    total = total_of(count_in_array(given.counts, rank, "recvcounts"), 1, total);
  const Side own(given.address, given.varies ? given.counts[comm_.rank()] : given.count,
                 given.type);
  call_.out = one_block(own, receive_, Names::scattered_result);

  Datatype& type = *receive_.type;
  const Buffer whole = takes_in_place(arguments.send)
                           ? type.buffer(given.address, total, "recvbuf")
                           : type.buffer(arguments.send.address, total, "sendbuf");
  send_.type = type;
  send_.blocks = ranks;
  send_.is_cut = true;
  call_.in = {whole, call_.out.bytes()};
  if (given.varies) {
    Buffer* list = send_.listed.emplace(comm_.shard().pool, ranks).blocks.data();
    size_t offset = 0;
    for (int rank = 0; rank < ranks; offset += list[rank++].bytes())
      list[rank] = whole.slice(offset, given.counts[rank] * type.size());
    call_.in = {whole, list};
  }
  call_.bytes = whole.bytes();
  bind(arguments.op, type);
}

void Plan::plan_gather(const Arguments& arguments) {
  const bool is_root = take_root();
  const int peers = comm_.peers().size();
  if (is_root) call_.out = blocks(arguments.receive, receive_, Names::receive, peers);
  if (is_root && takes_in_place(arguments.send))
    call_.in = own_block(call_.out, receive_, send_, root_);
  else if (call_.root >= 0)
    call_.in = one_block(arguments.send, send_, Names::send);
  if (call_.collective == Collective::gather) call_.bytes = call_.in.bytes() * peers;
}

void Plan::plan_scatter(const Arguments& arguments) {
  const bool is_root = take_root();
  const int peers = comm_.peers().size();
  if (is_root) call_.in = blocks(arguments.send, send_, Names::send, peers);
  if (is_root && takes_in_place(arguments.receive))
    call_.out = own_block(call_.in, send_, receive_, root_);
  else if (call_.root >= 0)
    call_.out = one_block(arguments.receive, receive_, Names::receive);
  if (call_.collective == Collective::scatter)
    call_.bytes = is_root ? call_.in.bytes() : call_.out.bytes() * peers;
}

void Plan::plan_allgather(const Arguments& arguments) {
  const int peers = comm_.peers().size();
  call_.out = blocks(arguments.receive, receive_, Names::receive, peers);
  call_.in = takes_in_place(arguments.send) ? own_block(call_.out, receive_, send_, comm_.rank())
                                            : one_block(arguments.send, send_, Names::send);
  if (call_.collective == Collective::allgather)
    call_.bytes = call_.in.bytes() * peers;
  else
    for (int rank = 0; rank < peers; ++rank) call_.bytes += call_.out[rank].bytes();
}

void Plan::plan_alltoall(const Arguments& arguments) {
  const int peers = comm_.peers().size();
  call_.out = blocks(arguments.receive, receive_, Names::receive, peers);
  call_.in = blocks(takes_in_place(arguments.send) ? arguments.receive : arguments.send, send_,
                    Names::send, peers);
  call_.bytes = call_.in.bytes();
}

void Plan::plan_neighbours(const Arguments& arguments) {
  const Topology* topology = comm_.topology();
  if (!topology) raise(MPI_ERR_TOPOLOGY, "comm has no topology");
  const auto sources = static_cast<int>(topology->sources().size());
  const auto destinations = static_cast<int>(topology->destinations().size());
  call_.out = blocks(arguments.receive, receive_, Names::receive, sources);
  if (call_.collective != Collective::neighbor_allgather &&
      call_.collective != Collective::neighbor_allgatherv)
    call_.in = blocks(arguments.send, send_, Names::send, destinations);
  else if (destinations != 0)
    call_.in = one_block(arguments.send, send_, Names::send);
}

Plan::Plan(Comm& comm, const Arguments& arguments) : comm_(comm), root_(arguments.root) {
  call_.collective = arguments.collective;
  switch (arguments.collective) {
    using enum Collective;
    case barrier: return;
    case bcast: plan_bcast(arguments); return;
    case reduce:
    case allreduce:
    case scan:
    case exscan: plan_reduction(arguments); break;
    case reduce_scatter:
    case reduce_scatter_block: plan_reduce_scatter(arguments); break;
    case gather:
    case gatherv: plan_gather(arguments); break;
    case scatter:
    case scatterv: plan_scatter(arguments); break;
    case allgather:
    case allgatherv: plan_allgather(arguments); break;
    case alltoall:
    case alltoallv:
    case alltoallw: plan_alltoall(arguments); break;
    default: plan_neighbours(arguments);
  }
  reject_aliases(arguments);
}

}  // namespace plumb::mpi
