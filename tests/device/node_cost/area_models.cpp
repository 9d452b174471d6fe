#include "tests/device/node_cost/area_models.hpp"

namespace plumb::test {
namespace {

constexpr int64_t largest_slot = 128 << 10;
constexpr int64_t word_bytes = 8;
// A result this short shares the line of the stamp that publishes it.
constexpr int64_t stamp_room = 32;

// A tree that follows the machine has one edge into each group but the first. Its top joins NUMA
// nodes, which may be more than the L3s.
int64_t crossing_edges(const Bound& b) { return std::max<int64_t>(b.g, b.machine.numa_nodes) - 1; }

// The other groups in which some rank waits for the result.
int64_t waiting_groups(const Bound& b) {
  return b.collective == Collective::reduce || b.collective == Collective::gather ? 1 : b.g - 1;
}

// A counter passes along the up to four arrivals at each junction, and then the stamp is read.
// Those that the call has used before must first be fetched from where it left them.
void meet(const Bound& b, int64_t readers, bool is_reused) {
  const Machine& machine = b.machine;
  const int64_t levels = levels_in(b.p / machine.domains, 4) +
                         levels_in(machine.domains / machine.numa_nodes, 4) +
                         levels_in(machine.numa_nodes, 4);
  b.lines(crossing_edges(b) + readers, word_bytes);
  if (is_reused) b.lines(crossing_edges(b) + 1, word_bytes);
  b.steps(3 * levels + 1);
}

// Calls `step` with the bytes of each, and whether the call has used its frame before. Where there
// are several, a rank that has not waited for the one before may ask every member whether the frame
// is vacant, and tell the others.
template <class Step>
void in_steps(const Bound& b, int64_t bytes, int64_t most, bool all_wait, Step step) {
  for (int64_t done = 0; done == 0 || done < bytes; done += most) {
    step(std::min(most, bytes - done), done >= 2 * most);
    if (bytes <= most || all_wait) continue;
    b.lines(b.p + b.g, word_bytes);
    b.steps(2);
  }
}

// Every group reads all of an allreduce's result. Otherwise it is read once, in a piece a group.
void read_result(const Bound& b, int64_t bytes) {
  const bool all_read = b.collective == Collective::allreduce;
  if (bytes <= stamp_room) return;
  b.lines(all_read ? b.g - 1 : 1, bytes);
  if (b.collective == Collective::reduce_scatter_block) b.lines(b.g - 1, line_bytes);
}

}  // namespace

void area_tree_model(const Bound& b) {
  in_steps(b, b.n, largest_slot, b.collective != Collective::reduce,
           [&](int64_t bytes, bool is_reused) {
             meet(b, waiting_groups(b), is_reused);
             b.lines(crossing_edges(b), bytes);
             if (is_reused) b.lines(crossing_edges(b) + 1, bytes);
             read_result(b, bytes);
           });
}

// Each domain's result leaves it once, for the ranks of the other groups.
void area_shares_model(const Bound& b) {
  const int64_t domains = std::max<int64_t>(b.machine.domains, b.g);
  in_steps(b, b.n, largest_slot, true, [&](int64_t bytes, bool is_reused) {
    meet(b, b.g - 1, is_reused);
    meet(b, b.g - 1, true);
    meet(b, waiting_groups(b), true);
    b.lines(domains - domains / b.g, bytes);
    if (is_reused) b.lines(crossing_edges(b), bytes);
    if (bytes <= stamp_room) b.lines(2, bytes);
    read_result(b, bytes);
  });
}

// Written once. A long one is announced first, in the smallest area.
void area_distribute_model(const Bound& b) {
  if (b.n > 128 * (b.p + 1)) b.lines(b.g - 1, word_bytes);
  in_steps(b, b.n, largest_slot * (b.p + 1), false, [&](int64_t bytes, bool) {
    b.lines(b.g - 1, word_bytes);
    b.steps(1);
    if (bytes > stamp_room)
      b.lines(b.g - 1, b.collective == Collective::bcast ? bytes : bytes / b.g);
  });
}

// Ranks whose blocks share a line write it in turn.
void area_collect_model(const Bound& b) {
  const bool is_gather = b.collective == Collective::gather;
  in_steps(b, b.n, largest_slot * (b.p + 1), !is_gather, [&](int64_t bytes, bool is_reused) {
    meet(b, waiting_groups(b), is_reused);
    b.lines(b.g - 1, is_gather ? bytes / b.g : bytes);
    if (b.block() % line_bytes == 0) return;
    if (b.q() * b.block() % line_bytes != 0) b.lines(2 * b.g, line_bytes);
    b.steps(divide_up(line_bytes, b.block()));
  });
}

// Each group reads its own stretch of every other rank's slot, which need not start a line.
void area_exchange_model(const Bound& b) {
  b.lines(b.p * (b.g - 1), b.q() * b.block());
  if (b.block() % line_bytes != 0) b.lines(b.p * (b.g - 1), line_bytes);
  in_steps(b, b.n - b.block(), largest_slot, true,
           [&](int64_t, bool is_reused) { meet(b, b.g - 1, is_reused); });
}

}  // namespace plumb::test
