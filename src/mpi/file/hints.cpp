#include "src/mpi/file/hints.hpp"

#include <algorithm>
#include <charconv>

#include "src/mpi/runtime/runtime.hpp"

namespace plumb::mpi {
namespace {

// By Aggregation, and by Locking.
constexpr std::string_view mode_words[] = {"automatic", "enable", "disable"};

std::optional<int64_t> number_hint(const Info& info, std::string_view key, int64_t least,
                                   int base = 10) {
  const std::string_view text = info.get(key).value_or("");
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base);
  if (error != std::errc() || end != text.end() || value < least) return std::nullopt;
  return value;
}

template <class Mode>
void apply_mode(std::optional<std::string_view> word, Mode& mode) {
  for (size_t index = 0; index < std::size(mode_words); ++index)
    if (word == mode_words[index]) mode = static_cast<Mode>(index);
}

void apply_aggregation_hint(const Info& info, std::string_view key, Aggregation& mode) {
  if (info.get("collective_buffering") == "true") mode = Aggregation::automatic;
  if (info.get("collective_buffering") == "false") mode = Aggregation::never;
  apply_mode(info.get(key), mode);
}

int64_t count_nodes(const View& view) {
  std::vector<uint64_t> nodes;
  for (int rank = 0; rank < view.size(); ++rank) {
    const uint64_t node = view.services().directory.node_of(view.members()[rank]);
    if (nodes.empty() || nodes.back() != node) nodes.push_back(node);
  }
  std::sort(nodes.begin(), nodes.end());
  return std::unique(nodes.begin(), nodes.end()) - nodes.begin();
}

}  // namespace

FileHints FileHints::defaults(const View& view) {
  constexpr int64_t aggregators_per_node = 8;
  const int64_t nodes = count_nodes(view);
  int64_t aggregators = runtime().settings.integer("PLUMB_IO_AGGREGATORS");
  if (aggregators == 0) aggregators = aggregators_per_node * nodes;
  Locking locking = Locking::automatic;
  apply_mode(runtime().settings.text("PLUMB_IO_LOCKS"), locking);
  return {.buffer_bytes = runtime().settings.integer("PLUMB_IO_BUFFER_BYTES"),
          .aggregators = static_cast<int>(std::min<int64_t>(aggregators, view.size())),
          .nodes = nodes,
          .locking = locking};
}

void FileHints::apply(const Info* info, int ranks) {
  if (!info) return;
  if (const auto bytes = number_hint(*info, "cb_buffer_size", 1))
    buffer_bytes = std::min<int64_t>(*bytes, 1 << 30);
  if (const auto count = number_hint(*info, "cb_nodes", 1))
    aggregators = static_cast<int>(std::min<int64_t>(*count, ranks));
  if (const auto bits = number_hint(*info, "file_perm", 0, 8); bits && *bits <= 0777)
    permissions = static_cast<int>(*bits);
  if (info->get("plumb_shared_pointer") == "messages") pointer_in_memory = false;
  apply_mode(info->get("plumb_locks"), locking);
  apply_aggregation_hint(*info, "romio_cb_write", writes);
  apply_aggregation_hint(*info, "romio_cb_read", reads);
  for (const std::string_view word : mode_words)
    if (info->get("romio_ds_write") == word) sieves_writes = word != "disable";
}

void FileHints::apply_striping(const Info* info) {
  if (!info) return;
  striping = {number_hint(*info, "striping_unit", 1).value_or(0),
              number_hint(*info, "striping_factor", -1).value_or(0)};
}

Ref<Info> FileHints::to_info() const {
  auto info = make_ref<Info>();
  const bool buffers = writes != Aggregation::never || reads != Aggregation::never;
  info->set("collective_buffering", buffers ? "true" : "false");
  const AggregationPlan plan = aggregation_plan();
  info->set("cb_buffer_size", std::to_string(plan.buffer_bytes));
  info->set("cb_nodes", std::to_string(plan.aggregators));
  if (striping.unit != 0) info->set("striping_unit", std::to_string(striping.unit));
  if (striping.factor != 0) info->set("striping_factor", std::to_string(striping.factor));
  info->set("romio_ds_write", sieves_writes ? "automatic" : "disable");
  info->set("romio_cb_write", mode_words[static_cast<size_t>(writes)]);
  info->set("romio_cb_read", mode_words[static_cast<size_t>(reads)]);
  return info;
}

}  // namespace plumb::mpi
