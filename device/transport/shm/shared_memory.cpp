#include "device/transport/shm/shared_memory.hpp"

#include <valgrind/valgrind.h>

#include <algorithm>
#include <bit>

#include "device/platform/cross_process.hpp"

namespace plumb {
namespace {

constexpr size_t most_watched = 16;
// Packets taken from one ring in one poll, so that a flood cannot starve the other peers.
constexpr int burst = 64;

// Rings shrink as their number grows, with the square of the ranks.
RingShape shape_for(const Settings& settings, size_t ranks) {
  const auto asked = static_cast<uint32_t>(settings.integer("PLUMB_RING_BYTES"));
  const uint32_t kibibytes = ranks <= 8 ? 512 : ranks <= 32 ? 64 : 32;
  const uint32_t bytes = asked != 0 ? std::bit_ceil(std::max(asked, 1024U)) : kibibytes << 10;
  return {std::clamp(bytes / 256, 2U, 1024U), bytes};
}

}  // namespace

// What a rank shows to the others. Its knock words follow.
struct SharedMemoryTransport::Porch {
  Doorbell doorbell;
  pid_t process;
  uint64_t probe_address;
  uint64_t probe_value;
};

class SharedMemoryTransport::Way final : public Link {
 public:
  Way(SharedMemoryTransport& transport, int index)
      : inbox_(transport.inboxes_[index]), porch_(transport.porch(index)), transport_(transport) {
    rings_ = &inbox_.rings;
    max_payload_ = transport.shape_.max_payload();
    can_read_ = transport.copies_allowed_;
    inbox_.way = this;
  }
  ~Way() override { inbox_.way = nullptr; }
  void allow_copies() { can_read_ = true; }

  bool try_send(const Header& header, const Buffer& payload) override {
    return rings_->try_send(header, payload);
  }

  void read(const RemoteBuffer& from, void* into, size_t bytes, PacketSink& sink,
            uint64_t token) override {
    sink.read_finished(token, read_process(porch_.process, from.address, into, bytes));
  }
  bool peer_can_help() const override {
    if (transport_.oversubscribed_) return false;
    // An offer often arrives before its sender has got from MPI_Isend to its wait.
    for (int looks = 0; porch_.doorbell.idle.load(std::memory_order_relaxed) == 0; ++looks) {
      if (looks == 24) return false;
      relax_processor();
    }
    return true;
  }
  bool shares_processors() const override { return transport_.oversubscribed_; }
  bool write(uint64_t address, const void* from, size_t bytes) override {
    return write_process(porch_.process, address, from, bytes);
  }
  int32_t copyable_process() const override { return can_read_ ? porch_.process : 0; }

 private:
  Inbox& inbox_;
  Porch& porch_;
  SharedMemoryTransport& transport_;
};

SharedMemoryTransport::SharedMemoryTransport(const Settings& settings, Bootstrap& bootstrap,
                                             std::vector<int> ranks)
    : ranks_(std::move(ranks)),
      own_index_(index_of(bootstrap.identity().rank)),
      oversubscribed_(bootstrap.identity().oversubscribed),
      // Valgrind sees neither what another process writes, nor that padding may be undefined.
      wants_copies_(settings.flag("PLUMB_CROSS_PROCESS_COPY") && RUNNING_ON_VALGRIND == 0),
      shape_(shape_for(settings, ranks_.size())),
      knock_words_((ranks_.size() + 63) / 64),
      porch_bytes_(sizeof(Porch) + (knock_words_ * sizeof(uint64_t) + 127) / 128 * 128),
      arena_(bootstrap.map_node_arena(ranks_.size() *
                                      (porch_bytes_ + ranks_.size() * shape_.total_bytes()))),
      own_knocks_(knocks(own_index_)) {
  const int count = static_cast<int>(ranks_.size());
  for (int index = 0; index < count; ++index)
    inboxes_.push_back(
        {RingPair(ring(own_index_, index), ring(index, own_index_), shape_, porch(index).doorbell,
                  knocks(index)[own_index_ / 64], uint64_t{1} << own_index_ % 64)});
  watched_.reserve(most_watched);
  due_.reserve(ranks_.size());

  if (wants_copies_ && bootstrap.identity().launcher != 0)
    allow_copies_by(bootstrap.identity().launcher);
  // The value tells this process from one with the same number in another PID namespace.
  probe_word_ = static_cast<uint64_t>(now_nanoseconds()) << 16 ^ own_index_;
  Porch& own = porch(own_index_);
  own.process = getpid();
  own.probe_address = reinterpret_cast<uint64_t>(&probe_word_);
  own.probe_value = probe_word_;
}

int SharedMemoryTransport::index_of(int rank) const {
  const auto found = std::lower_bound(ranks_.begin(), ranks_.end(), rank);
  return found != ranks_.end() && *found == rank ? static_cast<int>(found - ranks_.begin()) : -1;
}

SharedMemoryTransport::Porch& SharedMemoryTransport::porch(int index) const {
  return *reinterpret_cast<Porch*>(arena_.data() + index * porch_bytes_);
}

std::atomic<uint64_t>* SharedMemoryTransport::knocks(int index) const {
  return reinterpret_cast<std::atomic<uint64_t>*>(&porch(index) + 1);
}

std::byte* SharedMemoryTransport::ring(int from, int to) const {
  return arena_.data() + ranks_.size() * porch_bytes_ +
         (to * ranks_.size() + from) * shape_.total_bytes();
}

Doorbell& SharedMemoryTransport::doorbell() { return porch(own_index_).doorbell; }

bool SharedMemoryTransport::reaches(ProcessId process) const {
  const int index = index_of(static_cast<int>(process));
  return index >= 0 && index != own_index_;
}

std::unique_ptr<Link> SharedMemoryTransport::connect(ProcessId process) {
  return std::make_unique<Way>(*this, index_of(static_cast<int>(process)));
}

bool SharedMemoryTransport::probe_cross_process_copy() {
  const Porch& next = porch((own_index_ + 1) % static_cast<int>(ranks_.size()));
  uint64_t word = 0;
  return wants_copies_ && read_process(next.process, next.probe_address, &word, sizeof word) &&
         word == next.probe_value &&
         write_process(next.process, next.probe_address, &word, sizeof word);
}

void SharedMemoryTransport::allow_cross_process_copy() {
  copies_allowed_ = true;
  for (Inbox& inbox : inboxes_)
    if (inbox.way) inbox.way->allow_copies();
}

// Returns whether the ring was left empty.
bool SharedMemoryTransport::drain(int index, const Cell* cell, PacketSink& sink) {
  RingPair& rings = inboxes_[index].rings;
  const RingReader& ring = rings.reader();
  const ProcessId peer{ranks_[index]};
  for (int taken = 1;; ++taken) {
    sink.receive(peer, ring.packet_in(*cell));
    rings.pop(cell->length);
    if (sink.is_sated() || taken == burst) return false;
    cell = ring.next();
    if (!cell) return true;
  }
}

// Programs spin on polls that find nothing, so that case comes first, and saves no registers.
bool SharedMemoryTransport::poll(PacketSink& sink) {
  if (ranks_.size() > most_watched + 1 || own_knocks_->load(std::memory_order_relaxed) != 0)
    return poll_fully(sink);
  // With so few peers there is one word of knocks, and no ring loses its place.
  for (const int index : watched_)
    if (inboxes_[index].rings.reader().next()) return poll_fully(sink);
  return false;
}

bool SharedMemoryTransport::poll_fully(PacketSink& sink) {
  ++polls_;
  for (size_t word = 0; word < knock_words_; ++word)
    if (own_knocks_[word].load(std::memory_order_relaxed) != 0) answer_knocks(word);
  if (ranks_.size() > most_watched + 1) sweep();

  bool moved = false;
  for (const int index : watched_) {
    const Cell* cell = inboxes_[index].rings.reader().next();
    if (!cell) continue;
    drain(index, cell, sink);
    moved = true;
  }
  for (size_t place = due_.size(); place-- > 0;) {
    const int index = due_[place];
    moved = true;
    const Cell* cell = inboxes_[index].rings.reader().next();
    if (cell && !drain(index, cell, sink)) continue;
    due_[place] = due_.back();
    due_.pop_back();
  }
  return moved;
}

void SharedMemoryTransport::answer_knocks(size_t word) {
  for (uint64_t bits = own_knocks_[word].exchange(0); bits != 0; bits &= bits - 1)
    watch(static_cast<int>(word * 64) + std::countr_zero(bits));
}

// Each ring that loses its place is due for one more drain.
void SharedMemoryTransport::watch(int index) {
  Inbox& inbox = inboxes_[index];
  if (inbox.watched) return;
  if (watched_.size() < most_watched) {
    watched_.push_back(index);
  } else {
    int& quietest = quietest_watched();
    inboxes_[quietest].watched = false;
    inboxes_[quietest].rings.reader().control().watched.store(0);
    if (std::find(due_.begin(), due_.end(), quietest) == due_.end()) due_.push_back(quietest);
    quietest = index;
  }
  inbox.watched = inbox.ever_watched = true;
  inbox.last_heard = polls_;
  inbox.rings.reader().control().watched.store(1, std::memory_order_relaxed);
}

int& SharedMemoryTransport::quietest_watched() {
  for (const int index : watched_) {
    Inbox& inbox = inboxes_[index];
    const uint32_t position = inbox.rings.reader().position();
    if (std::exchange(inbox.position, position) != position) inbox.last_heard = polls_;
  }
  return *std::min_element(watched_.begin(), watched_.end(), [&](int a, int b) {
    return inboxes_[a].last_heard < inboxes_[b].last_heard;
  });
}

// A sender reads `watched` with no fence after it publishes, so a packet sent just as its ring lost
// its place can go unannounced. Looking at one such ring now and then, and at all of them before a
// sleep, finds it.
void SharedMemoryTransport::sweep() {
  const bool sleepy = doorbell().armed.load(std::memory_order_relaxed) != 0;
  for (size_t left = sleepy ? inboxes_.size() : polls_ % 8 == 0 ? 1 : 0; left > 0; --left) {
    if (++sweep_index_ == inboxes_.size()) sweep_index_ = 0;
    const Inbox& inbox = inboxes_[sweep_index_];
    if (inbox.ever_watched && inbox.rings.reader().next()) watch(static_cast<int>(sweep_index_));
  }
}

}  // namespace plumb
