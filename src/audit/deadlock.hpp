#pragma once

#include "src/audit/board.hpp"

namespace plumb::audit {

// Proves that a job on one node will never move again.
//
// Suppose that every rank was calm at some moment, has since polled and found nothing, and is still
// in the same epoch. Shared memory delivers at once, so those polls saw all that was sent before
// that moment. The first rank to move now would need a message sent after it, by a rank that had
// moved earlier still. So none can.
class DeadlockProof {
 public:
  enum class Outcome { refuted, open, proven };

  // Call it repeatedly.
  Outcome examine(const Board& board);

 private:
  // Empty until all ranks have been seen calm.
  std::vector<Board::Calm> baseline_;
};

}  // namespace plumb::audit
