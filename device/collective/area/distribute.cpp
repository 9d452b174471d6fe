#include "device/collective/area/steps.hpp"

namespace plumb {
namespace {

// Readers follow the root at this distance, while the data is still in its cache.
constexpr size_t pipelined_bytes = 16 << 10;

// A mark is one more than the bytes of the frame that are ready.
uint32_t mark_for(size_t bytes) { return static_cast<uint32_t>(bytes + 1); }

void write_frame(Area& area, const Buffer& data) {
  const Buffer frame = area.common(data.bytes());
  for (size_t done = 0; done == 0 || done < data.bytes(); done += pipelined_bytes) {
    const size_t end = std::min(done + pipelined_bytes, data.bytes());
    area.write(data.slice(done, end - done), frame.slice(done, end - done));
    area.publish(mark_for(end), end == data.bytes());
  }
}

// The frame holds `bytes` of the root's stream from `offset`, and `into` is for that from `start`.
Task read_frame(Team, Area& area, size_t offset, size_t bytes, size_t start, Buffer into) {
  const Buffer frame = area.common(bytes);
  const size_t end = std::clamp(start + into.bytes(), offset, offset + bytes) - offset;
  for (size_t done = std::max(start, offset) - offset; done < end;) {
    co_await area.published(mark_for(done + 1));
    const size_t ready = std::min<size_t>(area.mark() - 1, end);
    area.read(frame.slice(done, ready - done), clip(into, offset + done - start, ready - done));
    done = ready;
  }
}

Task bcast_or_scatter(Team team, const Call& call, int) {
  bool done = false;
  co_await distribute(team, call, done);
  if (!done) co_await run_without_area(team, call);
}

}  // namespace

// The root writes its data once, and each of the others reads what is for it. The first step is in
// the smallest area and tells the root's size, so a rank that expects another size stays in step.
Task distribute(Team team, const Call& call, bool& done) {
  Area* area = nullptr;
  co_await Areas::find(team, 0, area);
  if (!area) co_return;
  const bool is_root = team.rank() == call.root;
  const bool is_scatter = call.collective == Collective::scatter;
  const Buffer source = is_scatter ? Buffer(call.in) : Buffer(call.out);
  if (is_root) {
    co_await area->vacancy();
    area->set_total(source.bytes());
  } else {
    co_await area->published(1);
  }
  const size_t total = area->total();
  if (total > area->frame_bytes()) {
    if (is_root) area->publish(1);
    area->end_step();
    co_await Areas::find(team, (total + team.size()) / (team.size() + 1), area);
    if (!area) co_return;
  }
  done = true;

  const size_t each = is_scatter ? total / team.size() : total;
  // In a broadcast, a rank other than the root is in place if it has the data already.
  const Buffer into = call.in_place && !is_scatter ? Buffer() : call.out.cut_to(each);
  if (!is_root && each > call.out.bytes()) team.operation().note_truncation();
  for (size_t offset = 0; offset == 0 || offset < total; offset += area->frame_bytes()) {
    const size_t bytes = std::min(area->frame_bytes(), total - offset);
    if (is_root) {
      co_await area->vacancy();
      write_frame(*area, source.slice(offset, bytes));
    } else {
      co_await read_frame(team, *area, offset, bytes, is_scatter ? team.rank() * each : 0, into);
    }
    area->end_step();
  }
  if (is_root && is_scatter && !call.in_place) copy_block(team, call.in[call.root], call.out);
}

const Algorithm algorithms::bcast_area{
    .name = "area",
    .serves = Collective::bcast,
    .run = bcast_or_scatter,
    .needs = area_needs,
    .time = "a + n b",
    .messages = no_messages,
};

const Algorithm algorithms::scatter_area{
    .name = "area",
    .serves = Collective::scatter,
    .run = bcast_or_scatter,
    .needs = area_needs,
    .time = "a + n b",
    .messages = no_messages,
};

}  // namespace plumb
