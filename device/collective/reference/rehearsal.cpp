#include "device/collective/reference/rehearsal.hpp"

#include "device/core/error.hpp"

namespace plumb {
namespace {

// Odd sizes, so that nothing is aligned and runs straddle elements.
constexpr size_t margin = 17;
constexpr size_t run_bytes = 7;
constexpr size_t run_extent = 9;
constexpr std::byte untouched{0xa5};

constexpr CollectiveSet varying{Collective::gatherv,    Collective::scatterv,
                                Collective::allgatherv, Collective::alltoallv,
                                Collective::alltoallw,  Collective::reduce_scatter};

template <class ByteAt>
void fill(const Buffer& buffer, ByteAt byte_at) {
  std::vector<std::byte> bytes(buffer.bytes());
  for (size_t offset = 0; offset < bytes.size(); ++offset)
    bytes[offset] = std::byte{byte_at(offset)};
  buffer.unpack(0, bytes);
}

}  // namespace

void Rehearsal::Region::lay_out(const std::vector<size_t>& sizes, bool scattered,
                                const Layout* layout) {
  std::vector<size_t> offsets(sizes.size());
  size_t total = 0;
  for (size_t step = 0; step < sizes.size(); ++step) {
    const size_t block = scattered ? sizes.size() - 1 - step : step;
    offsets[block] = total;
    total += sizes[block] + (scattered ? 3 : 0);
  }
  const size_t runs = layout ? total / layout->size() + 2 : 0;
  memory.assign(2 * margin + (layout ? runs * layout->extent() : total), untouched);
  image = memory;
  const auto span_of = [&](const std::vector<std::byte>& bytes) {
    return layout ? Buffer(&bytes[margin], runs, *layout).slice(0, total)
                  : Buffer(&bytes[margin], total);
  };
  if (!scattered) whole = span_of(memory);
  for (size_t block = 0; block < sizes.size(); ++block) {
    list.push_back(span_of(memory).slice(offsets[block], sizes[block]));
    list_in_image.push_back(span_of(image).slice(offsets[block], sizes[block]));
  }
}

Blocks Rehearsal::Region::blocks(bool listed) const {
  if (list.empty()) return {};
  return listed ? Blocks(whole, list.data()) : Blocks(whole, list[0].bytes());
}

Rehearsal::Rehearsal(const Trial& trial, int rank, int ranks)
    : trial_(trial), rank_(rank), ranks_(ranks), reduction_(trial_.reduction()) {
  call_.collective = trial.collective;
  if (trial.collective == Collective::barrier) return;
  if (trial.gaps == Gaps::everywhere || (trial.gaps == Gaps::on_odd_ranks && rank % 2 == 1))
    layout_ = trial.layout
                  ? Ref<const Layout>(trial.layout)
                  : Ref<const Layout>(make_ref<Layout>(Pattern::run(run_bytes), run_extent));
  const bool rooted = rooted_collectives.has(trial.collective);
  call_.root = rooted ? trial.root : 0;
  call_.in_place =
      trial.in_place && trial.collective != Collective::bcast && (!rooted || is_root());
  prepare_input();
  prepare_output();
  describe_call();
  expect_results();
}

void Rehearsal::prepare_input() {
  const Collective collective = trial_.collective;
  const bool cut =
      alltoalls.has(collective) || scatters.has(collective) || reduce_scatters.has(collective);
  if (collective == Collective::bcast || (scatters.has(collective) && !is_root())) return;
  std::vector<size_t> sizes(cut ? ranks_ : 1);
  for (int to = 0; to < std::ssize(sizes); ++to) sizes[to] = trial_.bytes(rank_, to);
  input_.lay_out(sizes, cut && varying.has(collective) && !reductions.has(collective),
                 layout_.get());
  for (int to = 0; to < std::ssize(sizes); ++to)
    fill(input_.list[to], [&](size_t offset) { return trial_.input(rank_, to, offset); });
  std::copy(input_.memory.begin(), input_.memory.end(), input_.image.begin());
}

void Rehearsal::prepare_output() {
  const Collective collective = trial_.collective;
  const bool cut =
      alltoalls.has(collective) || gathers.has(collective) || allgathers.has(collective);
  if ((gathers.has(collective) || collective == Collective::reduce) && !is_root()) return;
  if (collective == Collective::exscan && rank_ == 0) return;
  if (call_.in_place && (reductions.has(collective) || alltoalls.has(collective))) {
    // The result overwrites the start of the input.
    output_.whole = input_.whole;
    output_.list = input_.list;
    output_.list_in_image = input_.list_in_image;
    if (!reduce_scatters.has(collective)) return;
    output_.whole = input_.whole.slice(0, trial_.bytes(0, rank_));
    output_.list = {output_.whole};
    output_.list_in_image = {input_.list_in_image[0].slice(0, output_.whole.bytes())};
    return;
  }
  std::vector<size_t> sizes(cut ? ranks_ : 1);
  for (int from = 0; from < std::ssize(sizes); ++from) sizes[from] = trial_.bytes(from, rank_);
  output_.lay_out(sizes, cut && varying.has(collective), layout_.get());
}

void Rehearsal::describe_call() {
  const Collective collective = trial_.collective;
  const bool gathering = gathers.has(collective) || allgathers.has(collective);
  const bool listed = varying.has(collective);
  call_.in = input_.blocks(listed && !gathering);
  call_.out = output_.blocks(listed && (gathering || alltoalls.has(collective)));
  if (reductions.has(collective)) call_.reduction = &reduction_;
  if (collective == Collective::bcast && is_root())
    fill(call_.out, [&](size_t offset) { return trial_.input(rank_, rank_, offset); });
  if (call_.in_place && gathering) {
    copy(call_.in, call_.out[rank_]);
    call_.in = call_.out[rank_];
  }
  if (call_.in_place && scatters.has(collective)) {
    call_.out = call_.in[rank_];
    output_.list_in_image = {input_.list_in_image[rank_]};
  }

  if (unsized_collectives.has(collective)) return;
  const int blocks = vector_collectives.has(collective) ? 1 : ranks_;
  for (int rank = 0; rank < blocks; ++rank) call_.bytes += trial_.bytes(rank, rank);
}

void Rehearsal::expect_results() {
  const Collective collective = trial_.collective;
  const bool from_root = collective == Collective::bcast || scatters.has(collective);
  int end = ranks_;
  if (scans.has(collective)) end = collective == Collective::scan ? rank_ + 1 : rank_;
  for (int block = 0; block < std::ssize(output_.list_in_image); ++block) {
    fill(output_.list_in_image[block], [&](size_t offset) {
      if (call_.reduction) return trial_.reduced(end, rank_, offset);
      return trial_.input(from_root ? trial_.root : block, rank_, offset);
    });
  }
}

void Rehearsal::verify() const {
  for (const Region* region : {&input_, &output_}) {
    const auto [found, expected] =
        std::mismatch(region->memory.begin(), region->memory.end(), region->image.begin());
    if (found == region->memory.end()) continue;
    fail(Fault::internal, "{}: on rank {} of {}, byte {} of the {} buffer is {:#x}, not {:#x}",
         trial_.describe(), rank_, ranks_, found - region->memory.begin() - ptrdiff_t{margin},
         region == &input_ ? "input" : "output", static_cast<int>(*found),
         static_cast<int>(*expected));
  }
}

Task rehearse(Team team, Trial trial, Choice choice) {
  const Rehearsal rehearsal(trial, team.rank(), team.size());
  if (!choice.algorithm) choice = choose(team, rehearsal.call());
  co_await run_collective(team, rehearsal.call(), choice);
  team.operation().check();
  rehearsal.verify();
}

Problem problem_of(const View& view, const Trial& trial, const Call& call, Choice choice) {
  const Hierarchy& hierarchy =
      Hierarchy::of(view.members(), view.services().directory, view.rank());
  return {.collective = call.collective,
          .ranks = view.size(),
          .groups = hierarchy.leaders().size(),
          .root_leads = hierarchy.leaders().find(call.root) >= 0,
          .bytes = call.bytes,
          .largest_block = call.in.largest(view.size()),
          .element_bytes = trial.element_bytes,
          .chunk_bytes = view.services().algorithm_tables.chunk_bytes(),
          .radix = choice.radix};
}

}  // namespace plumb
