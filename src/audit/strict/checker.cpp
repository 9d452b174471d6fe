#include "src/audit/strict/checker.hpp"

#include "device/collective/dispatch.hpp"

namespace plumb::audit {
namespace {

// `peers` is empty unless the blocks are those of neighbours, of which some may be missing.
std::vector<Buffer> blocks_of(const Blocks& side, int blocks, std::span<const int> peers) {
  if (blocks == 0) return {};
  if (side.are_adjacent() && (blocks == 1 || peers.empty())) {
    if (peers.size() == 1 && peers[0] < 0) return {};
    return {side};
  }
  std::vector<Buffer> buffers;
  for (int block = 0; block < blocks; ++block)
    if (peers.empty() || peers[block] >= 0) buffers.push_back(side[block]);
  return buffers;
}

}  // namespace

Checker::Strict::Strict(Device& device, const Clients& clients, CallSites& sites,
                        Warnings& warnings)
    : verdicts(device, sites, warnings),
      notes(device, sites),
      messages{verdicts, {device, sites, notes, verdicts}, {device, sites, verdicts}},
      windows(device, sites, notes, verdicts),
      threads(device, clients, sites, verdicts) {}

Checker::Checker(Device& device, const Clients& clients, CallSites& sites, Warnings* warnings)
    : device_(device),
      sites_(sites),
      strict_(warnings ? std::make_unique<Strict>(device, clients, sites, *warnings) : nullptr),
      buffers_(sites, strict_ ? &strict_->verdicts : nullptr),
      transfers_(device, sites, buffers_, strict_ ? &strict_->messages : nullptr) {}

// A leaked window still holds buffers.
Checker::~Checker() {
  if (strict_) strict_->windows.forget_all();
}

Ref<CheckedTransfer> Checker::send(MessageEnd end, SendKind kind) {
  return transfers_.send(std::move(end), kind);
}

void Checker::announce(const MessageEnd& end) {
  check({&end.buffer, 1}, {}, end.site);
  if (strict_) strict_->messages.signatures.announce(end);
}

Ref<CheckedTransfer> Checker::receive(MessageEnd end, ClaimedMessage claimed) {
  return transfers_.receive(std::move(end), std::move(claimed));
}

const Message* Checker::probe(const Party& party, const Envelope& pattern) {
  return strict_ ? strict_->messages.wildcards.probe(party, pattern)
                 : device_.messenger().probe(pattern);
}

Checker::Uses Checker::check(std::span<const Buffer> read, std::span<const Buffer> written,
                             Site site) const {
  return {buffers_.check(Footprint(read), false, site),
          buffers_.check(Footprint(written), true, site)};
}

Checker::Uses Checker::check(const CollectiveArguments& arguments, Site site) const {
  const Call& call = arguments.call;
  const bool has_neighbours = static_cast<size_t>(call.collective) >= tabled_collectives;
  const std::span<const int> none;
  std::vector<Buffer> in =
      blocks_of(call.in, arguments.blocks_sent, has_neighbours ? arguments.destinations : none);
  std::vector<Buffer> out =
      blocks_of(call.out, arguments.blocks_received, has_neighbours ? arguments.sources : none);
  const bool is_root = call.root == (arguments.party.sides ? root_is_here : arguments.party.rank);
  if (call.collective == Collective::bcast && is_root) return check(out, {}, site);
  if (!call.in_place) return check(in, out, site);
  if (scatters.has(call.collective)) return check(in, {}, site);
  return check({}, reduce_scatters.has(call.collective) ? in : out, site);
}

Ref<BufferHold> Checker::hold(Uses uses) {
  const auto holds = make_ref<BufferHolds>();
  // Where a call reads what it also writes, the bytes are bound to change.
  if (!uses.read.footprint.meets(uses.written.footprint))
    holds->add(buffers_.hold(std::move(uses.read), true));
  holds->add(buffers_.hold(std::move(uses.written), false));
  return holds;
}

void Checker::called(const CollectiveArguments& arguments, Operation::Form form) {
  if (form == Operation::blocking) check(arguments, site());
}

Ref<BufferHold> Checker::hold(const CollectiveArguments& arguments, Site site) {
  return hold(check(arguments, site));
}

Ref<BufferHold> Checker::hold(const Partitions& partitions) {
  const bool is_written = partitions.are_received;
  return buffers_.hold(buffers_.check(Footprint(partitions.buffer), is_written, partitions.site),
                       !is_written);
}

Ref<BufferHold> Checker::accessing(const WindowAccess& access) {
  const Site from = site();
  Ref<BufferHold> holds =
      hold(check(std::array{access.operand, access.comparand}, {&access.result, 1}, from));
  if (!strict_) return nullptr;
  // Its request or the epoch's end concludes it, whichever comes first.
  strict_->windows.accessing(access, from, holds);
  return access.has_request ? holds : nullptr;
}

void Checker::synchronizing(const WindowSync& sync) {
  if (strict_) strict_->windows.synchronizing(sync);
}

void Checker::synchronized(const WindowSync& sync) {
  if (strict_) strict_->windows.synchronized(sync);
}

void Checker::limit_threads(Threads threads, const char* level_name) {
  if (strict_) strict_->threads.limit(threads, level_name);
}

}  // namespace plumb::audit
