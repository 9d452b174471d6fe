#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <vector>

#include "device/context/context_id.hpp"
#include "src/mpi/base/object.hpp"

namespace plumb::mpi {

// Hears of each handle given to the application, and of each freed; also of further holds on one.
class HandleObserver {
 public:
  virtual void published(Slot& slot) = 0;
  virtual void retired(Slot& slot) = 0;

 protected:
  ~HandleObserver() = default;
};

// Every handle of the process.
class Handles {
 public:
  Handles();
  ~Handles();

  // One more hold by the application. An object keeps one handle value for life.
  // A request or message that belongs to a shard needs only that shard's lock, here and below.
  Slot& publish(Object& object, uint32_t shard = 0) {
    Slot& slot = open(object, shard);
    if (slot.is_predefined()) return slot;
    ++slot.holds;
    ++stocks_[slot.shard].held[static_cast<size_t>(object.kind())];
    if (observer_) [[unlikely]]
      observer_->published(slot);
    return slot;
  }
  // One hold fewer, which may destroy the object. Predefined handles are not counted.
  void retire(Object& object) {
    Slot& slot = *object.slot_;
    if (slot.is_predefined()) return;
    if (slot.holds == 0) [[unlikely]]
      reject_retiring(slot);
    --slot.holds;
    --stocks_[slot.shard].held[static_cast<size_t>(object.kind())];
    if (observer_) [[unlikely]]
      observer_->retired(slot);
    close_if_unused(slot);
  }
  // The slot, whether or not the application holds it. Null if it was never published.
  static Slot* slot_of(const Object& object) { return object.slot_; }
  // The dynamic slot with this index, or null. It needs no lock.
  static Slot* find(uint64_t index) {
    const uint64_t number = index - Slot::first_dynamic;
    if (number >= Slot::index_limit - Slot::first_dynamic) return nullptr;
    Slot* chunk = directory_[number / chunk_slots].load(std::memory_order_acquire);
    return chunk ? chunk + number % chunk_slots : nullptr;
  }

  // Makes a predefined slot name `object`, until `unbind` or the library's end.
  void bind(Slot& slot, Ref<Object> object);
  void unbind(Slot& slot);
  // From now on `copy` names what the predefined slot of its index does.
  static void mirror(Slot& copy);

  template <class Visit>
  void for_each_held(Visit visit) {
    for (size_t index = 0; index < used_; ++index) {
      Slot& slot = at(index);
      if (slot.holds != 0) visit(slot);
    }
  }
  int64_t held(Kind kind) const;
  // Takes back what the application still holds of one kind.
  void reclaim(Kind kind);
  // Also unbinds the predefined handles.
  void clear();
  void observe(HandleObserver* observer) { observer_ = observer; }
  bool is_observed() const { return observer_ != nullptr; }

 private:
  friend class Object;
  friend class Borrowed;
  static constexpr size_t chunk_slots = 1024;
  // A freed slot rests until this many more have been freed.
  static constexpr size_t quarantine = 256;

  struct alignas(128) Stock {
    Slot* first_free = nullptr;
    Slot* last_free = nullptr;
    size_t free_count = 0;
    std::array<int64_t, kinds> held{};
  };

  void restock(uint32_t shard);
  [[noreturn]] static void reject_retiring(const Slot& slot);
  // A slot owns its object for as long as it is held or borrowed.
  Slot& open(Object& object, uint32_t shard) {
    Slot* slot = object.slot_;
    if (!slot) {
      Stock& stock = stocks_[shard];
      if (stock.free_count <= quarantine) [[unlikely]]
        restock(shard);
      slot = std::exchange(stock.first_free, stock.first_free->next_free);
      --stock.free_count;
      slot->mark = Slot::mark_of(object.kind());
      slot->site = 0;
      object.slot_ = slot;
    } else if (slot->object || slot->is_predefined()) {
      return *slot;
    }
    slot->object = Ref<Object>(object).disown();
    return *slot;
  }
  static void close_if_unused(Slot& slot) {
    if (slot.holds == 0 && slot.borrows == 0 && !slot.is_predefined())
      Ref<Object>::adopt(std::exchange(slot.object, nullptr));
  }
  Slot& at(size_t number) const { return (*chunks_[number / chunk_slots])[number % chunk_slots]; }
  void recycle(Slot& slot) {
    Stock& stock = stocks_[slot.shard];
    (stock.free_count++ == 0 ? stock.first_free : stock.last_free->next_free) = &slot;
    stock.last_free = &slot;
  }

  // The chunks again, where a reader without the lock can find them.
  static std::atomic<Slot*> directory_[Slot::index_limit / chunk_slots];
  std::vector<std::unique_ptr<std::array<Slot, chunk_slots>>> chunks_;
  size_t used_ = 0;
  std::array<Stock, 1 + most_side_shards> stocks_;
  std::vector<Ref<Object>> predefined_;
  HandleObserver* observer_ = nullptr;
};

}  // namespace plumb::mpi
