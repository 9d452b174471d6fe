#include "src/audit/record/recorder/recorder.hpp"

#include <bit>

#include "device/collective/dispatch.hpp"
#include "device/data/layout_codec.hpp"
#include "device/platform/futex.hpp"
#include "src/mpi/runtime/runtime.hpp"

namespace plumb::record {
namespace {

constexpr CollectiveSet of_varying_blocks{Collective::gatherv,
                                          Collective::scatterv,
                                          Collective::allgatherv,
                                          Collective::alltoallv,
                                          Collective::alltoallw,
                                          Collective::reduce_scatter,
                                          Collective::neighbor_allgatherv,
                                          Collective::neighbor_alltoallv,
                                          Collective::neighbor_alltoallw};

bool is_in_first_group(const mpi::Comm& comm) {
  return !comm.sides() || comm.sides()->local_ranks[0] == 0;
}

int first_group_of(const mpi::Comm& comm) {
  if (!comm.sides()) return 0;
  return is_in_first_group(comm) ? comm.size() : comm.peers().size();
}

bool is_first_rank(const mpi::Comm& comm) { return comm.rank() == 0 && is_in_first_group(comm); }

bool speaks_for(const mpi::Plan& plan) {
  if (!rooted_collectives.has(plan.call().collective)) return is_first_rank(plan.comm());
  return plan.call().root == (plan.comm().sides() ? root_is_here : plan.comm().rank());
}

// The fields that are the same on every rank of a call.
RecordedCall common_part(const RecordedCall& call) {
  RecordedCall common{call.collective, call.form, call.members};
  if (call.has_choice()) {
    common.root = call.root;
    common.bytes = call.bytes;
  }
  return common;
}

std::string key_of(const Entry& entry) {
  std::string key;
  encode_entry(entry, key);
  return key;
}

// Up a binomial tree to rank 0.
Task merge_across(Team team, Collection& collection) {
  const int rank = team.rank();
  for (int64_t bit = 1; bit < team.size(); bit *= 2) {
    uint64_t length = 0;
    std::string bytes;
    const auto peer = static_cast<int>(rank ^ bit);
    if (peer < rank) {
      bytes = collection.encode();
      length = bytes.size();
      co_await team.send(peer, Buffer::of(length));
      co_await team.send(peer, Buffer(bytes.data(), length));
      break;
    }
    if (peer >= team.size()) continue;
    co_await team.receive(peer, Buffer::of(length));
    bytes.resize(length);
    co_await team.receive(peer, Buffer(bytes.data(), length));
    collection.merge(Collection::decode(bytes));
  }
}

Collection of_whole_job(Device& device, const Collection& own) {
  Collection all;
  all.merge(own);
  Operation operation(device.job_view(), Operation::blocking);
  mpi::run_blocking(merge_across(Team(operation), all));
  return all;
}

// Calls that differ only in what their speaker saw share the others' time as they share its own.
Collection with_attended_time(const Collection& spoken, const Collection& attended) {
  struct Times {
    double spoken = 0;
    double attended = 0;
  };
  std::map<std::string, Times> times;
  for (const Item& item : attended.items())
    times[key_of(item.entry)].attended = static_cast<double>(item.tally.nanoseconds);
  const std::vector<Item> items = spoken.items();
  for (const Item& item : items)
    if (const auto* call = std::get_if<RecordedCall>(&item.entry))
      times[key_of(common_part(*call))].spoken += static_cast<double>(item.tally.nanoseconds + 1);

  Collection result;
  result.jobs = spoken.jobs;
  result.omitted = spoken.omitted;
  for (Item item : items) {
    if (const auto* call = std::get_if<RecordedCall>(&item.entry)) {
      const Times& all = times[key_of(common_part(*call))];
      const double share = static_cast<double>(item.tally.nanoseconds + 1) / all.spoken;
      item.tally += {0, static_cast<uint64_t>(std::min(all.attended * share, 0x1p63))};
    }
    // Else its speaker is in another job.
    if (item.tally.count != 0) result.add(item.entry, item.tally);
  }
  return result;
}

}  // namespace

Recorder::Recorder()
    : started_(now_nanoseconds()), displaced_(mpi::library().handles.observe(this)) {
  attach();
}

Recorder::~Recorder() {
  detach();
  mpi::library().handles.observe(displaced_);
}

std::string_view Recorder::encoded(const Layout& layout, EncodedLayout& last) {
  if (last.layout.get() == &layout) return last.bytes;
  // Without its lower bound, which may be an address.
  std::vector<std::byte> bytes;
  encode_layout(Layout(layout.pattern().shifted(-layout.true_lower_bound()), layout.extent()),
                bytes);
  if (bytes.size() > most_layout_bytes) {
    bytes.clear();
    encode_layout(Layout(Pattern::run(layout.size()), static_cast<int64_t>(layout.size()) + 8),
                  bytes);
  }
  last.layout = layout;
  last.bytes.assign(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  return last.bytes;
}

// A side is described by its largest block.
void Recorder::add_buffers(const mpi::Plan& plan, RecordedCall& call) {
  const bool varies = of_varying_blocks.has(call.collective);
  const auto add_side = [&](int blocks, auto portion, EncodedLayout& last) {
    const mpi::Datatype* type = nullptr;
    uint64_t bytes = 0;
    for (int block = 0; block < (varies ? blocks : std::min(blocks, 1)); ++block) {
      const mpi::Plan::Portion part = (plan.*portion)(block);
      if (!part.type || part.count * part.type->size() <= bytes) continue;
      type = part.type;
      bytes = part.count * type->size();
    }
    if (!type) return std::string_view();
    call.block_bytes = std::max(call.block_bytes, varies ? std::bit_ceil(bytes) : bytes);
    call.element_bytes = type->size();
    const bool contiguous = Buffer(nullptr, bytes / type->size(), type->layout()).is_contiguous();
    return contiguous ? std::string_view() : encoded(type->layout(), last);
  };
  call.send_layout = add_side(plan.blocks_sent(), &mpi::Plan::sent, last_sent_);
  call.receive_layout = add_side(plan.blocks_received(), &mpi::Plan::received, last_received_);
}

void Recorder::ended(const mpi::Plan& plan, Operation::Form form, Choice choice,
                     int64_t nanoseconds) {
  const mpi::Comm& comm = plan.comm();
  const Call& call = plan.call();
  const auto spent = static_cast<uint64_t>(nanoseconds);
  RecordedCall seen{call.collective,
                    form,
                    {comm.geometry().algorithms()->shape(), first_group_of(comm)},
                    call.root,
                    call.bytes};
  if (!speaks_for(plan)) {
    attended_.add(common_part(seen), {0, spent});
    return;
  }
  if (call.root == root_is_here) seen.root = comm.geometry().rank();
  seen.in_place = call.in_place;
  add_buffers(plan, seen);
  if (static_cast<size_t>(call.collective) >= tabled_collectives)
    seen.neighbours = std::max(plan.blocks_sent(), plan.blocks_received());
  if (call.reduction) {
    seen.op = call.reduction->op;
    seen.commutative = call.reduction->commutative;
    seen.element_bytes = std::max<uint64_t>(call.reduction->element_bytes, 1);
  }
  if (choice.algorithm) {
    seen.algorithm = choice.algorithm->name;
    seen.radix = choice.radix;
  }
  spoken_.add(seen, {1, spent});
}

void Recorder::called(const mpi::Plan& plan, Operation::Form /*form*/) {
  if (const auto life = lives_.find(&plan.comm()); life != lives_.end())
    life->second.cycle.collectives |= CollectiveSet(plan.call().collective).bits();
}

void Recorder::constructing(mpi::Comm& parent, Operation::Form /*form*/) {
  if (const mpi::Entry* entry = mpi::Entry::current())
    constructions_[entry] = {entry->name, parent.geometry().algorithms()->shape(),
                             now_nanoseconds()};
}

void Recorder::published(mpi::Slot& slot) {
  if (displaced_) displaced_->published(slot);
  const mpi::Entry* entry = mpi::Entry::current();
  if (slot.object->kind() != mpi::Kind::communicator || slot.holds != 1 || !entry) return;
  const auto& comm = static_cast<const mpi::Comm&>(*slot.object);
  Construction made;
  if (const auto node = constructions_.extract(entry)) made = node.mapped();
  const bool has_parent = made.call == entry->name;
  const std::string_view name = entry->name;
  // MPI_Comm_idup gives its handle before there is a geometry.
  const Shape shape = has_parent && name.find("dup") != std::string_view::npos
                          ? made.parent
                          : comm.geometry().algorithms()->shape();
  lives_[&comm] = {{name, has_parent ? made.parent : shape, {shape, first_group_of(comm)}},
                   {is_first_rank(comm) ? 1U : 0U,
                    has_parent ? static_cast<uint64_t>(now_nanoseconds() - made.started) : 0}};
}

void Recorder::retired(mpi::Slot& slot) {
  if (displaced_) displaced_->retired(slot);
  if (slot.holds != 0 || slot.object->kind() != mpi::Kind::communicator) return;
  if (const auto node = lives_.extract(slot.object)) {
    node.mapped().cycle.freed = true;
    spoken_.add(node.mapped().cycle, node.mapped().tally);
  }
}

Collection Recorder::finish(Device& device) {
  for (const auto& [comm, life] : lives_) spoken_.add(life.cycle, life.tally);
  const bool is_first = device.job_view().rank() == 0;
  spoken_.jobs = {is_first ? 1U : 0U, static_cast<uint64_t>(now_nanoseconds() - started_)};
  const Collection spoken = of_whole_job(device, spoken_);
  const Collection attended = of_whole_job(device, attended_);
  return is_first ? with_attended_time(spoken, attended) : Collection();
}

}  // namespace plumb::record
