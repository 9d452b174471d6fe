#include "src/audit/deadlock.hpp"

namespace plumb::audit {

DeadlockProof::Outcome DeadlockProof::examine(const Board& board) {
  // The round under way at the baseline, and the poll that begins the next, may have come too
  // early.
  constexpr uint32_t rounds_needed = 3;
  const bool is_new = baseline_.empty();
  if (is_new)
    for (int place = 0; place < board.ranks().size(); ++place)
      baseline_.push_back(board.calm_of(place));

  Outcome outcome = Outcome::proven;
  for (int place = 0; place < board.ranks().size(); ++place) {
    const Board::Calm calm = board.calm_of(place);
    Board::Calm& baseline = baseline_[place];
    if (baseline.rounds == 0 || calm.epoch != baseline.epoch) {
      baseline_.clear();
      return Outcome::refuted;
    }
    // Rounds count from a time when all the epochs had been read.
    if (is_new) baseline.rounds = calm.rounds;
    if (calm.rounds - baseline.rounds < rounds_needed) outcome = Outcome::open;
  }
  return outcome;
}

}  // namespace plumb::audit
