#include "device/collective/area/steps.hpp"

namespace plumb {
namespace {

// Where a block lies in its sender's stream.
struct Extent {
  static constexpr uint32_t by_message = UINT32_MAX;
  uint32_t start;
  uint32_t bytes;
};

// Each member's blocks form a stream, for the rank after it first, which passes through its slot a
// chunk at a time; so at each step every member has as much to read. Where blocks vary, the stream
// starts with a table of them, and long ones go as messages, which are copied only once.
class Exchange {
 public:
  Exchange(Team team, Area& area, const Call& call)
      : team_(team),
        area_(area),
        call_(call),
        has_table_(call.collective != Collective::alltoall),
        each_(call.bytes / team.size()),
        length_(each_ * (team.size() - 1)),
        chunk_(has_table_ ? area.slot_bytes() : std::min(area.slot_bytes(), length_)),
        messages_(team) {}

  static size_t table_bytes(Team team) { return team.size() * sizeof(Extent); }
  Pool& pool() const { return team_.pool(); }

  Task run() {
    if (has_table_) lay_out();
    bool has_more = true;
    for (size_t offset = 0; has_more; offset += chunk_) {
      co_await area_.vacancy();
      write(offset);
      if (length_ > offset + chunk_) area_.ask_for_more();
      area_.arrive(1, call_.bytes);
      if (offset == 0) copy_block(team_, call_.in[team_.rank()], call_.out[team_.rank()]);
      co_await area_.all_arrived(1);
      has_more = area_.has_more() && !area_.has_mismatch();
      if (area_.has_mismatch()) [[unlikely]]
        team_.operation().note_truncation();
      else
        read(offset);
      area_.end_step();
    }
    co_await messages_.finish();
  }

 private:
  void lay_out() {
    outgoing_ = {pool(), static_cast<size_t>(team_.size())};
    incoming_ = {pool(), static_cast<size_t>(team_.size())};
    length_ = table_bytes(team_);
    for (int distance = 1; distance < team_.size(); ++distance) {
      const Buffer block = call_.in[team_.ahead(distance)];
      const bool is_long = block.bytes() > area_.slot_bytes() / 4;
      outgoing_[distance] = {static_cast<uint32_t>(length_),
                             is_long ? Extent::by_message : static_cast<uint32_t>(block.bytes())};
      if (is_long)
        messages_.send(team_.ahead(distance), block);
      else
        length_ += block.bytes();
    }
  }

  void write(size_t offset) const {
    const Buffer slot = area_.slot(team_.rank(), chunk_);
    if (has_table_ && offset == 0) area_.write({outgoing_.data(), table_bytes(team_)}, slot);
    for (int distance = 1; distance < team_.size(); ++distance) {
      const auto [start, bytes] = extent_in(outgoing_, distance);
      if (start < offset + chunk_ && start + bytes > offset)
        write_overlap(area_, {call_.in[team_.ahead(distance)], start, slot, offset});
    }
  }

  void read(size_t offset) {
    for (int distance = 1; distance < team_.size(); ++distance) {
      const int peer = team_.behind(distance);
      const Buffer slot = area_.slot(peer, chunk_);
      if (has_table_ && offset == 0) {
        Extent& extent = incoming_[distance];
        area_.read(slot.slice(distance * sizeof extent, sizeof extent), Buffer::of(extent));
        if (extent.bytes == Extent::by_message) messages_.receive(peer, call_.out[peer]);
      }
      const auto [start, bytes] = extent_in(incoming_, distance);
      if (start >= offset + chunk_ || start + bytes <= offset) continue;
      const Buffer into = call_.out[peer];
      if (bytes > into.bytes()) [[unlikely]]
        team_.operation().note_truncation();
      read_overlap(area_, {into.cut_to(bytes), start, slot, offset});
    }
  }

  // The start and the size; one that goes by message is not in the stream.
  std::pair<size_t, size_t> extent_in(const ScratchArray<Extent>& table, int distance) const {
    if (!has_table_) return {(distance - 1) * each_, each_};
    if (table[distance].bytes == Extent::by_message) return {0, 0};
    return {table[distance].start, table[distance].bytes};
  }

  Team team_;
  Area& area_;
  const Call& call_;
  bool has_table_;
  size_t each_;
  size_t length_;
  size_t chunk_;
  ScratchArray<Extent> outgoing_;
  ScratchArray<Extent> incoming_;
  Batch messages_;
};

Task exchange_blocks(Team team, Area& area, const Call& call) {
  Exchange exchange(team, area, call);
  co_await exchange.run();
}

Task alltoall_in_area(Team team, const Call& call, int) {
  if (call.collective == Collective::alltoall)
    return run_in_area(team, call, call.bytes - call.bytes / team.size(), exchange_blocks);
  if (Exchange::table_bytes(team) > Areas::largest_slot(team.services()))
    return run_without_area(team, call);
  return run_in_area(team, call, SIZE_MAX, exchange_blocks);
}

}  // namespace

const Algorithm algorithms::alltoall_area{
    .name = "area",
    .serves = alltoalls,
    .run = alltoall_in_area,
    .needs = area_needs | need::separate_buffers,
    .time = "(log4(p) + 1) a + 2 n b",
    .messages = no_messages,
};

}  // namespace plumb
