#include "src/mpi/base/handles.hpp"

#include "src/events/events.hpp"
#include "src/mpi/base/library.hpp"

namespace plumb::mpi {

namespace {

void set_object(Slot& slot, Object* object) {
  slot.object = object;
  if (slot.mirror) slot.mirror->object = object;
}

}  // namespace

constinit Slot predefined_slots[std::size(predefined_kinds)];
constinit std::atomic<Slot*> Handles::directory_[Slot::index_limit / chunk_slots];

Handles::Handles() {
  for (int32_t index = 0; index < std::ssize(predefined_kinds); ++index)
    predefined_slots[index] = {
        .mark = Slot::mark_of(predefined_kinds[index]), .index = index, .mirror = nullptr};
}

Handles::~Handles() {
  for (size_t chunk = 0; chunk < chunks_.size(); ++chunk) directory_[chunk] = nullptr;
}

std::string_view name_of(Kind kind) { return held_kinds[static_cast<size_t>(kind)]; }

Object::~Object() {
  if (slot_ && !is_predefined()) library().handles.recycle(*slot_);
}

// In runs, so that two shards' slots seldom share a cache line.
void Handles::restock(uint32_t shard) {
  constexpr size_t run = 64;
  const WholeLock whole(library().lock);
  while (stocks_[shard].free_count <= quarantine + run) {
    if (used_ == static_cast<size_t>(Slot::index_limit - Slot::first_dynamic))
      raise(MPI_ERR_NO_MEM, "this process holds {} handles, which is the limit", used_);
    if (used_ == chunks_.size() * chunk_slots)
      directory_[used_ / chunk_slots] =
          chunks_.emplace_back(std::make_unique<std::array<Slot, chunk_slots>>())->data();
    Slot& slot = at(used_);
    slot.index = Slot::first_dynamic + static_cast<int32_t>(used_++);
    slot.shard = shard;
    recycle(slot);
  }
}

int64_t Handles::held(Kind kind) const {
  int64_t count = 0;
  for (const Stock& stock : stocks_) count += stock.held[static_cast<size_t>(kind)];
  return count;
}

void Handles::reject_retiring(const Slot& slot) {
  reject_handle(slot.object->kind(), &slot, false, "the argument");
}

void Handles::bind(Slot& slot, Ref<Object> object) {
  predefined_.push_back(object);
  set_object(slot, object.get());
  if (!object->slot_) object->slot_ = &slot;
  object->is_predefined_ = true;
}

void Handles::unbind(Slot& slot) {
  const Object* object = slot.object;
  set_object(slot, nullptr);
  std::erase_if(predefined_, [&](const Ref<Object>& bound) { return bound.get() == object; });
}

void Handles::mirror(Slot& copy) {
  Slot& slot = predefined_slots[copy.index];
  slot.mirror = &copy;
  copy.object = slot.object;
}

void Handles::reclaim(Kind kind) {
  if (held(kind) == 0) return;
  for_each_held([&](Slot& slot) {
    if (slot.object->kind() != kind) return;
    const Ref<Object> object(slot.object);
    object->abandon();
    while (slot.holds != 0) retire(*object);
  });
}

void Handles::clear() {
  observer_ = nullptr;
  for (size_t kind = 0; kind < kinds; ++kind) reclaim(static_cast<Kind>(kind));
  for (const Ref<Object>& object : predefined_) object->abandon();
  for (const Ref<Object>& object : predefined_) set_object(*object->slot_, nullptr);
  predefined_.clear();
}

Borrowed::Borrowed(Object& object) : slot_(library().handles.open(object, 0)) { ++slot_.borrows; }

Borrowed::~Borrowed() {
  --slot_.borrows;
  Handles::close_if_unused(slot_);
}

}  // namespace plumb::mpi
