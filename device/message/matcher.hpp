#pragma once

#include <array>
#include <memory>

#include "device/bootstrap/directory.hpp"
#include "device/core/list.hpp"
#include "device/message/envelope.hpp"

namespace plumb {

// A receive's envelope has one of four forms, by which of source and tag are wild.
inline constexpr int envelope_forms = 4;

// An entry's place in a hashed index.
struct IndexEntry : ListNode<IndexEntry> {
  Envelope key;
};

// Entries with equal keys stay in the order in which they were added.
class EnvelopeIndex {
 public:
  EnvelopeIndex();
  size_t size() const { return size_; }
  void add(IndexEntry& entry) noexcept {
    if (++size_ > mask_) [[unlikely]]
      grow();
    bucket(entry.key).push_back(entry);
  }
  void remove(IndexEntry& entry) {
    entry.unlink();
    --size_;
  }
  IndexEntry* find(const Envelope& key) const {
    const List<IndexEntry, IndexEntry>& list = bucket(key);
    IndexEntry* entry = list.first();
    while (entry && !(entry->key == key)) entry = list.after(*entry);
    return entry;
  }
  template <class Visit>
  void for_each(Visit visit) const {
    for (size_t index = 0; index <= mask_; ++index)
      for (IndexEntry* entry = buckets_[index].first(); entry;
           entry = buckets_[index].after(*entry))
        visit(*entry);
  }

 private:
  List<IndexEntry, IndexEntry>& bucket(const Envelope& key) const {
    // A run of consecutive tags goes to consecutive buckets, which is kind to the cache. The run's
    // number is hashed, so that widely spaced tags spread too.
    const auto tag = static_cast<uint32_t>(key.tag);
    const uint64_t run = uint64_t{static_cast<uint32_t>(key.source)} << 32 | tag >> 8;
    const uint64_t mixed =
        (key.context.serial ^ uint64_t{key.context.process} << 40) + run * 0xd6e8feb86659fd93;
    const __uint128_t product = __uint128_t{mixed} * 0x9e3779b97f4a7c15;
    return buckets_[(static_cast<uint64_t>(product ^ product >> 64) + tag) & mask_];
  }
  void grow() noexcept;

  size_t mask_ = 7;
  size_t size_ = 0;
  std::unique_ptr<List<IndexEntry, IndexEntry>[]> buckets_;
};

// A receive that waits for its message.
struct Posted : IndexEntry {
  uint64_t order = 0;
};

struct Fetch;

// A message that waits for its receive. Its payload follows it in memory.
struct Message : ListNode<Message> {
  struct Place : IndexEntry {
    Message* message = nullptr;
  };
  const Envelope& envelope() const { return exact.key; }
  std::byte* payload() { return reinterpret_cast<std::byte*>(this + 1); }

  Place exact;
  // For the three wild forms; allocated only for a channel on which those are in use.
  std::unique_ptr<Place[]> wild;
  // For an offer whose data is being fetched ahead of its receive. The messenger owns it.
  Fetch* fetch = nullptr;
  ProcessId from{};
  uint32_t kind = 0;
  uint32_t payload_bytes = 0;
  // Its sender can no longer cancel it without asking.
  bool is_settled = false;
  size_t bytes = 0;
};

// The one matching engine. Both directions are hashed by the whole envelope, so the time to match
// does not depend on what else is waiting. It keeps nothing for a context, so a message may arrive
// before its geometry exists here.
class Matcher {
 public:
  void post(Posted& receive) {
    receive.order = next_order_++;
    if (const int form = form_of(receive.key); form != 0) {
      ++posted_by_form_[form];
      ++posted_wild_;
    }
    ++posted_by_channel_[channel_of(receive.key)];
    posted_.add(receive);
  }
  void withdraw(Posted& receive) {
    if (const int form = form_of(receive.key); form != 0) {
      --posted_by_form_[form];
      --posted_wild_;
    }
    --posted_by_channel_[channel_of(receive.key)];
    posted_.remove(receive);
  }
  // The earliest posted receive that takes a message with this envelope.
  Posted* find_receive(const Envelope& envelope) const {
    if (posted_by_channel_[channel_of(envelope)] == 0) return nullptr;
    if (posted_wild_ == 0) return static_cast<Posted*>(posted_.find(envelope));
    return find_among_wild(envelope);
  }

  // Whether a posted receive might take a message of this source and tag, or of any tag.
  bool may_be_claimed(const Envelope& pattern) const {
    return posted_by_channel_[channel_of(pattern)] != 0 &&
           (pattern.tag == any_tag || find_receive(pattern));
  }

  void park(Message& message);
  void unpark(Message& message);
  // The earliest parked message that a receive with this envelope takes.
  Message* find_message(const Envelope& pattern) {
    return parked_.size() == 0 ? nullptr : find_parked(pattern);
  }

  // In order of arrival.
  const List<Message, Message>& messages() const { return arrivals_; }
  const EnvelopeIndex& receives() const { return posted_; }

 private:
  // 0 for a pattern with no wildcard.
  static int form_of(const Envelope& pattern) {
    return (pattern.source == any_source ? 1 : 0) | (pattern.tag == any_tag ? 2 : 0);
  }
  static size_t channel_of(const Envelope& envelope) {
    return static_cast<size_t>(envelope.context.channel());
  }
  [[gnu::noinline]] Posted* find_among_wild(Envelope envelope) const;
  [[gnu::noinline]] Message* find_parked(Envelope pattern);
  void file_wild(Message& message, int form);

  EnvelopeIndex posted_;
  EnvelopeIndex parked_;
  List<Message, Message> arrivals_;
  uint64_t next_order_ = 0;
  // Only the wild forms are counted.
  size_t posted_wild_ = 0;
  std::array<size_t, envelope_forms> posted_by_form_{};
  std::array<size_t, channels> posted_by_channel_{};
  // For each channel, a bit for each wild form under which its messages are filed.
  std::array<uint8_t, channels> wild_forms_{};
};

}  // namespace plumb
