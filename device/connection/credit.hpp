#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

namespace plumb {

// Flow control with one peer, in bytes of the receiver's memory. A sender may have one window of it
// in messages that have not been received; the receiver hands credit back as it receives them.
class Credit {
 public:
  explicit Credit(int64_t window) : window_(window), left_(window) {}

  // As the sender. The last message may overdraw.
  bool is_available() const { return left_ > 0; }
  void spend(int64_t bytes) { left_ -= bytes; }
  void refund(int64_t bytes) { left_ += bytes; }

  // As the receiver. True when enough is owed to be worth a packet, which takes `settle()`.
  bool owe(int64_t bytes) { return (owed_ += bytes) >= window_ >> 2; }
  int64_t settle() { return std::exchange(owed_, 0); }

  // For a peer that has run out: a further window, or 0 if something of its was received since the
  // last call. A loan is paid off before any more credit goes back.
  int64_t lend() {
    if (std::exchange(owed_when_starved_, owed_) != owed_) return 0;
    owed_when_starved_ = owed_ -= window_;
    return window_;
  }
  int64_t on_loan() const { return std::max<int64_t>(-owed_, 0); }

 private:
  int64_t window_;
  int64_t left_;
  int64_t owed_ = 0;
  int64_t owed_when_starved_ = -1;
};

}  // namespace plumb
