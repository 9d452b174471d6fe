#pragma once

#include "src/audit/strict/threads.hpp"
#include "src/audit/strict/transfers.hpp"
#include "src/audit/strict/windows.hpp"

// This folder is `--check=strict`: the mistakes that a program may get away with on one library,
// one machine or one day. For a program with AddressSanitizer it also runs without that setting,
// only to show each buffer to the sanitizer, which cannot see Plumb's own copies.
namespace plumb::audit {

class Checker final : public Checks, public Events {
 public:
  // It is strict if it has `warnings`.
  Checker(Device& device, const Clients& clients, CallSites& sites, Warnings* warnings);
  ~Checker();

 private:
  struct Strict {
    Strict(Device& device, const Clients& clients, CallSites& sites, Warnings& warnings);

    Verdicts verdicts;
    Notes notes;
    CheckedTransfers::Strict messages;
    WindowCheck windows;
    ThreadCheck threads;
  };

  Site site() override { return strict_ ? sites_.current() : 0; }
  Ref<CheckedTransfer> send(MessageEnd end, SendKind kind) override;
  void announce(const MessageEnd& end) override;
  Ref<CheckedTransfer> receive(MessageEnd end, ClaimedMessage claimed) override;
  const Message* probe(const Party& party, const Envelope& pattern) override;
  Ref<BufferHold> hold(const CollectiveArguments& arguments, Site site) override;
  Ref<BufferHold> hold(const Partitions& partitions) override;
  Ref<BufferHold> accessing(const WindowAccess& access) override;
  void synchronizing(const WindowSync& sync) override;
  void synchronized(const WindowSync& sync) override;
  void limit_threads(Threads threads, const char* level_name) override;

  void entering(const ApplicationCall& call) override {
    if (strict_) strict_->threads.entering(call);
  }
  void called(const CollectiveArguments& arguments, Operation::Form form) override;
  void stalled(int64_t /*nanoseconds*/) override { transfers_.note_idleness(); }
  void polled(uint64_t /*times*/) override { transfers_.note_idleness(); }

  // One call's, which are not compared with each other.
  struct Uses {
    PendingBuffers::Use read;
    PendingBuffers::Use written;
  };
  Uses check(std::span<const Buffer> read, std::span<const Buffer> written, Site site) const;
  Uses check(const CollectiveArguments& arguments, Site site) const;
  Ref<BufferHold> hold(Uses uses);

  Device& device_;
  CallSites& sites_;
  std::unique_ptr<Strict> strict_;
  PendingBuffers buffers_;
  CheckedTransfers transfers_;
};

}  // namespace plumb::audit
