#pragma once

#include "device/collective/algorithm/pieces.hpp"

namespace plumb {

// A rank's running result. It starts as the input, uncopied, and moves to `out` with the first
// contribution; so a single exchange between separate buffers needs no copy and no scratch.
class Partial {
 public:
  // An empty `out` is replaced by scratch memory when needed.
  Partial(Pool& pool, const Reduction* reduction, const Buffer& input, const Buffer& out)
      : pool_(pool),
        reduction_(reduction),
        bytes_(input.bytes()),
        value_(input.data()),
        out_(out.bytes() != 0 ? out.data() : nullptr) {}

  Buffer value() const { return {value_, bytes_}; }
  // Where the next contribution is to arrive. It never overlaps the value.
  Buffer landing() {
    if (bytes_ == 0) return {};
    if (!out_) out_ = (own_out_ = Scratch(pool_, bytes_)).data();
    if (value_ != out_) return {out_, bytes_};
    if (!spare_.data()) spare_ = Scratch(pool_, bytes_);
    return {spare_.data(), bytes_};
  }
  // Takes in what is at the landing place.
  void absorb(bool from_lower_ranks) {
    if (bytes_ != 0) absorb(value_ != out_ ? out_ : spare_.data(), from_lower_ranks);
  }
  // Takes in the next message from a rank straight from its ring, if it is there.
  bool try_absorb(Team team, int from, bool from_lower_ranks) {
    // A user's function may drop the lock.
    if (reduction_->op == Operator::user || !out_ || team.operation().form() != Operation::blocking)
      return false;
    return team.try_take(from, [&](const Arrival& arrival, const std::byte* bytes) {
      if (arrival.bytes > bytes_) team.operation().note_truncation();
      if (arrival.bytes >= bytes_) absorb(bytes, from_lower_ranks);
    });
  }
  // Copies the value to `out`, if nothing has.
  void settle() {
    if (out_ && value_ != out_) std::memcpy(out_, value_, bytes_);
  }

 private:
  void absorb(const std::byte* arrived, bool from_lower_ranks) {
    (*reduction_)(from_lower_ranks ? arrived : value_, from_lower_ranks ? value_ : arrived, out_,
                  elements_in(bytes_, *reduction_));
    value_ = out_;
  }

  Pool& pool_;
  const Reduction* reduction_;
  size_t bytes_;
  const std::byte* value_;
  std::byte* out_;
  Scratch own_out_;
  Scratch spare_;
};

}  // namespace plumb
