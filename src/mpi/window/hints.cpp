#include "src/mpi/window/hints.hpp"

namespace plumb::mpi {
namespace {

struct WindowHint {
  std::string_view key;
  std::string_view fallback;
};

constexpr WindowHint changeable_hints[] = {
    {"no_locks", "false"},
    {"accumulate_ordering", "rar,raw,war,waw"},
    {"accumulate_ops", "same_op_no_op"},
    {"same_size", "false"},
    {"same_disp_unit", "false"},
};
constexpr WindowHint gaps_hint{"alloc_shared_noncontig", "false"};

void take_hint(Info& hints, const Info& given, const WindowHint& hint) {
  const std::optional<std::string_view> value = given.get(hint.key);
  if (value && (hint.fallback != "false" || value == "true" || value == "false"))
    hints.set(hint.key, *value);
}

}  // namespace

Ref<Info> initial_window_hints(const Exposure& exposure, const Info* given) {
  Ref<Info> hints = make_ref<Info>();
  for (const WindowHint& hint : changeable_hints) hints->set(hint.key, hint.fallback);
  if (given) update_window_hints(*hints, *given);
  if (exposure.is_shared()) {
    hints->set(gaps_hint.key, gaps_hint.fallback);
    if (given) take_hint(*hints, *given, gaps_hint);
  }
  return hints;
}

void update_window_hints(Info& hints, const Info& given) {
  for (const WindowHint& hint : changeable_hints) take_hint(hints, given, hint);
}

bool wants_contiguous_memory(const Info& hints) { return hints.get(gaps_hint.key) == "false"; }

}  // namespace plumb::mpi
