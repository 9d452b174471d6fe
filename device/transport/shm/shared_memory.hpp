#pragma once

#include "device/bootstrap/bootstrap.hpp"
#include "device/transport/shm/ring_pair.hpp"

namespace plumb {

// The `shm` transport: a ring for each ordered pair of a node's ranks, in one arena. A pair that
// never talks touches none of its pages.
//
// A rank polls only the few rings that it has heard from lately. Other senders knock: they set
// their bit in a word that it also polls. A poll so costs the same however many peers are idle.
class SharedMemoryTransport final : public Transport {
 public:
  // `ranks` are the job's ranks on this node, in ascending order.
  SharedMemoryTransport(const Settings& settings, Bootstrap& bootstrap, std::vector<int> ranks);

  bool reaches(ProcessId process) const override;
  std::unique_ptr<Link> connect(ProcessId process) override;
  bool poll(PacketSink& sink) override;

  Doorbell& doorbell();
  // Tries a copy each way with a neighbour. Every rank of the node must have been constructed.
  bool probe_cross_process_copy();
  void allow_cross_process_copy();

 private:
  struct Porch;
  class Way;
  struct Inbox {
    RingPair rings;
    Way* way = nullptr;
    // The poll at which the ring's position was last found to have moved.
    uint64_t last_heard = 0;
    uint32_t position = 0;
    bool watched = false;
    bool ever_watched = false;
  };

  int index_of(int rank) const;
  Porch& porch(int index) const;
  std::atomic<uint64_t>* knocks(int index) const;
  std::byte* ring(int from, int to) const;
  [[gnu::noinline]] bool poll_fully(PacketSink& sink);
  bool drain(int index, const Cell* cell, PacketSink& sink);
  void answer_knocks(size_t word);
  void watch(int index);
  int& quietest_watched();
  void sweep();

  std::vector<int> ranks_;
  int own_index_;
  bool oversubscribed_;
  bool wants_copies_;
  bool copies_allowed_ = false;
  RingShape shape_;
  size_t knock_words_;
  size_t porch_bytes_;
  SharedMapping arena_;
  std::atomic<uint64_t>* own_knocks_;
  std::vector<Inbox> inboxes_;
  std::vector<int> watched_;
  // Rings with packets that are to be drained although there was no room to watch them.
  std::vector<int> due_;
  uint64_t polls_ = 0;
  size_t sweep_index_ = 0;
  uint64_t probe_word_ = 0;
};

}  // namespace plumb
