#pragma once

#include "src/audit/strict/pending_buffers.hpp"
#include "src/audit/strict/signatures.hpp"
#include "src/audit/strict/wildcards.hpp"

namespace plumb::audit {

// Carries out sends and receives under the checks.
//
// A standard send is held until its receive is posted, so a program that depends on buffering
// deadlocks, and the hang watch proves it. Where that proof cannot be had, the send is let go after
// a while, and a receive that follows at once draws a warning.
class CheckedTransfers {
 public:
  // The parts that only the strict level has.
  struct Strict {
    Verdicts& verdicts;
    SignatureCheck signatures;
    Wildcards wildcards;
  };

  // `strict` may be null.
  CheckedTransfers(Device& device, CallSites& sites, PendingBuffers& buffers, Strict* strict);
  ~CheckedTransfers();

  Ref<CheckedTransfer> send(MessageEnd end, Checks::SendKind kind);
  Ref<CheckedTransfer> receive(MessageEnd end, ClaimedMessage claimed);
  // This rank is waiting or polling in vain.
  void note_idleness();

 private:
  class Sending;
  class Receiving;

  Device& device_;
  CallSites& sites_;
  PendingBuffers& buffers_;
  Strict* strict_;
  size_t largest_buffered_;
  int64_t longest_hold_;
  // How long this rank has been idle in all, and when it last was.
  int64_t idle_time_ = 0;
  int64_t last_idle_ = 0;
  // Those that go from a copy, oldest first, and those of them that were let go. The lists own
  // them.
  List<Sending, Sending> held_;
  List<Sending, Sending> let_go_;
  // Lines that have drawn the warning, whose sends are held no more.
  std::set<uint64_t> warned_;
};

}  // namespace plumb::audit
