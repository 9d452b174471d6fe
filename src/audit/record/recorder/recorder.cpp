#include "src/audit/record/recorder/recorder.hpp"

#include <bit>

#include "device/collective/dispatch.hpp"
#include "device/core/error.hpp"
#include "device/data/layout_codec.hpp"
#include "device/geometry/device.hpp"
#include "device/platform/clock.hpp"
#include "device/platform/whole_file.hpp"
#include "src/audit/record/recorder/job_file.hpp"
#include "src/audit/report/merge.hpp"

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

bool is_in_first_group(const Party& party) {
  return !party.sides || party.sides->local_ranks[0] == 0;
}

int first_group_of(const Party& party) {
  if (!party.sides) return 0;
  return (is_in_first_group(party) ? party.sides->local : party.sides->remote)->size();
}

bool is_first_rank(const Party& party) { return party.rank == 0 && is_in_first_group(party); }

bool speaks_for(const Party& party, const Call& call) {
  if (!rooted_collectives.has(call.collective)) return is_first_rank(party);
  return call.root == (party.sides ? root_is_here : party.rank);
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

Collection of_whole_job(Device& device, const Collection& own) {
  Collection all;
  all.merge(own);
  Operation operation(device.job_view(), Operation::blocking);
  device.progress().run(audit::merge_reports(Team(operation), all));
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

Recorder::Recorder(Device& device) : device_(device), started_(now_nanoseconds()) {
  if (device.job_view().rank() == 0)
    path_ =
        prepare_job_file(device.settings().text("PLUMB_RECORD"), device.directory().own_job().id());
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
void Recorder::add_buffers(const CollectiveArguments& arguments, RecordedCall& call) {
  const bool varies = of_varying_blocks.has(call.collective);
  const auto add_side = [&](int blocks, bool is_sent, EncodedLayout& last) {
    Portion largest;
    for (int block = 0; block < (varies ? blocks : std::min(blocks, 1)); ++block)
      if (Portion part = arguments.portion(is_sent, block); part.bytes() > largest.bytes())
        largest = std::move(part);
    const uint64_t bytes = largest.bytes();
    if (bytes == 0) return std::string_view();
    call.block_bytes = std::max(call.block_bytes, varies ? std::bit_ceil(bytes) : bytes);
    call.element_bytes = largest.element_bytes;
    return largest.layout ? encoded(*largest.layout, last) : std::string_view();
  };
  call.send_layout = add_side(arguments.blocks_sent, true, last_sent_);
  call.receive_layout = add_side(arguments.blocks_received, false, last_received_);
}

void Recorder::ended(const CollectiveArguments& arguments, Operation::Form form, Choice choice,
                     int64_t nanoseconds) {
  const Party& party = arguments.party;
  const Call& call = arguments.call;
  const auto spent = static_cast<uint64_t>(nanoseconds);
  RecordedCall seen{call.collective,
                    form,
                    {party.geometry->algorithms()->shape(), first_group_of(party)},
                    call.root,
                    call.bytes};
  if (!speaks_for(party, call)) {
    attended_.add(common_part(seen), {0, spent});
    return;
  }
  if (call.root == root_is_here) seen.root = party.geometry->rank();
  seen.in_place = call.in_place;
  add_buffers(arguments, seen);
  if (static_cast<size_t>(call.collective) >= tabled_collectives)
    seen.neighbours = std::max(arguments.blocks_sent, arguments.blocks_received);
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

void Recorder::called(const CollectiveArguments& arguments, Operation::Form /*form*/) {
  if (const auto life = lives_.find(arguments.party.owner); life != lives_.end())
    life->second.cycle.collectives |= CollectiveSet(arguments.call.collective).bits();
}

void Recorder::constructing(const Party& parent, Operation::Form /*form*/) {
  if (const ApplicationCall* entry = ApplicationCall::current())
    constructions_[entry] = {entry->name, parent.geometry->algorithms()->shape(),
                             now_nanoseconds()};
}

void Recorder::constructed(const Party& party) {
  const ApplicationCall* entry = ApplicationCall::current();
  if (!entry) return;
  Construction made;
  if (const auto node = constructions_.extract(entry)) made = node.mapped();
  const bool has_parent = made.call == entry->name;
  const Shape shape = party.geometry ? party.geometry->algorithms()->shape() : made.parent;
  // A collection's names are single words.
  const std::string_view name = entry->name;
  lives_[party.owner] = {
      {name.substr(name.rfind(':') + 1),
       has_parent ? made.parent : shape,
       {shape, first_group_of(party)}},
      {is_first_rank(party) ? 1U : 0U,
       has_parent ? static_cast<uint64_t>(now_nanoseconds() - made.started) : 0}};
}

void Recorder::freed(const void* owner) {
  if (const auto node = lives_.extract(owner)) {
    node.mapped().cycle.freed = true;
    spoken_.add(node.mapped().cycle, node.mapped().tally);
  }
}

Collection Recorder::finish() {
  for (const auto& [owner, life] : lives_) spoken_.add(life.cycle, life.tally);
  const bool is_first = device_.job_view().rank() == 0;
  spoken_.jobs = {is_first ? 1U : 0U, static_cast<uint64_t>(now_nanoseconds() - started_)};
  const Collection spoken = of_whole_job(device_, spoken_);
  const Collection attended = of_whole_job(device_, attended_);
  return is_first ? with_attended_time(spoken, attended) : Collection();
}

void Recorder::save() {
  const Collection collection = finish();
  if (path_.empty()) return;
  if (collection.omitted.count != 0)
    fmt::print(stderr, "plumb: rank 0: the recording is full, and leaves out {} calls\n",
               collection.omitted.count);
  try {
    replace_file(path_, collection.encode());
  } catch (const Error& error) {
    fmt::print(stderr, "plumb: rank 0: the recording is lost: {}\n", error.what());
    device_.bootstrap().set_job_status(1);
  }
}

}  // namespace plumb::record
