#include "device/collective/area/steps.hpp"

namespace plumb {
namespace {

// The `index`th of `parts` stretches of a chunk. Stretches are whole lines where elements allow.
struct Stretch {
  Stretch(size_t chunk, size_t element_bytes, int index, int parts) {
    const size_t unit = 64 % std::max<size_t>(element_bytes, 1) == 0 ? 64 : element_bytes;
    const size_t units = (chunk + unit - 1) / unit;
    offset = std::min(chunk, units * index / parts * unit);
    bytes = std::min(chunk, units * (index + 1) / parts * unit) - offset;
  }
  size_t offset;
  size_t bytes;
};

// Every member copies its chunk in. Each then reduces a stretch of its own domain's slots, and then
// a stretch of the domains' results, so all work at once and a domain's data leaves it only once.
Task combine_in_shares(Team team, Area& area, const Call& call) {
  const ReducedVector vector(team, area, call);
  const RankMap& neighbours = area.tree().neighbours();
  const bool has_domains = area.tree().has_domains();
  const Reduction& reduction = *call.reduction;
  for (size_t offset = 0; offset == 0 || offset < call.bytes; offset += vector.chunk_bytes()) {
    const size_t bytes = vector.bytes_at(offset);
    co_await area.vacancy();
    const Buffer own = area.slot(team.rank(), bytes);
    if (const Buffer input = vector.input_at(offset); input.data() != own.data())
      area.write(input, own);
    area.arrive(1, call.bytes);
    co_await area.all_arrived(1);
    if (area.has_mismatch()) [[unlikely]] {
      team.operation().note_truncation();
      co_return area.end_step();
    }
    if (has_domains) {
      const Stretch part(bytes, reduction.element_bytes, neighbours.find(team.rank()),
                         neighbours.size());
      area.reduce_slots(reduction, ArrivalTree::own_domain, bytes, part.offset, part.bytes);
      area.arrive(2, call.bytes);
      co_await area.all_arrived(2);
    }
    const Stretch part(bytes, reduction.element_bytes, team.rank(), team.size());
    area.reduce_slots(reduction, has_domains ? ArrivalTree::across_domains : ArrivalTree::whole,
                      bytes, part.offset, part.bytes);
    area.arrive(3, call.bytes);
    if (vector.wants_result()) {
      co_await area.all_arrived(3);
      vector.take_result(offset);
    }
    area.end_step();
  }
}

}  // namespace

const Algorithm algorithms::reduction_area_shares{
    .name = "area_shares",
    .serves = {Collective::reduce, Collective::allreduce, Collective::reduce_scatter,
               Collective::reduce_scatter_block},
    .run = reduce_in_area<combine_in_shares>,
    .needs = area_needs | need::commutative_op,
    .time = "3 (log4(p) + 1) a + n (2 b + c)",
    .messages = no_messages,
};

}  // namespace plumb
