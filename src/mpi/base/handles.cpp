#include "src/mpi/base/handles.hpp"

#include "src/mpi/base/library.hpp"

namespace plumb::mpi {

std::string_view name_of(Kind kind) {
  constexpr std::array<std::string_view, kinds> names = {
      "communicator", "group",  "datatype",      "op",   "request", "message",
      "info",         "keyval", "error handler", "file", "window",  "session"};
  return names[static_cast<size_t>(kind)];
}

bool Object::is_predefined() const { return slot_ && slot_->index < Slot::first_dynamic; }

Object::~Object() {
  if (slot_ && !is_predefined()) library().handles.recycle(*slot_);
}

Slot& Handles::attach(Object& object) {
  Slot* slot = first_free_;
  if (free_count_ > quarantine) {
    first_free_ = &at(slot->next_free);
    --free_count_;
  } else {
    if (used_ == static_cast<size_t>(INT32_MAX - Slot::first_dynamic))
      raise(MPI_ERR_NO_MEM, "this process holds {} handles, which is the limit", used_);
    if (used_ == chunks_.size() * chunk_slots)
      chunks_.push_back(std::make_unique<std::array<Slot, chunk_slots>>());
    slot = &at(used_);
    slot->index = Slot::first_dynamic + static_cast<int32_t>(used_++);
  }
  slot->mark = Slot::mark_of(object.kind());
  slot->site = 0;
  object.slot_ = slot;
  return *slot;
}

void Handles::recycle(Slot& slot) {
  if (free_count_++ == 0)
    first_free_ = &slot;
  else
    last_free_->next_free = slot.index - Slot::first_dynamic;
  last_free_ = &slot;
}

// A slot owns its object for as long as it is held or borrowed.
Slot& Handles::open(Object& object) {
  Slot& slot = object.slot_ ? *object.slot_ : attach(object);
  if (!slot.object && !object.is_predefined()) slot.object = Ref<Object>(object).disown();
  return slot;
}

void Handles::close_if_unused(Slot& slot) {
  if (slot.holds == 0 && slot.borrows == 0 && slot.index >= Slot::first_dynamic)
    Ref<Object>::adopt(std::exchange(slot.object, nullptr));
}

Slot& Handles::publish(Object& object) {
  Slot& slot = open(object);
  if (slot.index < Slot::first_dynamic) return slot;
  ++slot.holds;
  ++held_[static_cast<size_t>(object.kind())];
  if (observer_) observer_->published(slot);
  return slot;
}

void Handles::retire(Object& object) {
  Slot& slot = *object.slot_;
  if (slot.index < Slot::first_dynamic) return;
  if (slot.holds == 0) [[unlikely]]
    reject_handle(object.kind(), &slot, nullptr, "the argument");
  --slot.holds;
  --held_[static_cast<size_t>(object.kind())];
  if (observer_) observer_->retired(slot);
  close_if_unused(slot);
}

Slot* Handles::find(int32_t index) const {
  const auto number = static_cast<size_t>(int64_t{index} - Slot::first_dynamic);
  return number < used_ ? &at(number) : nullptr;
}

void Handles::bind(void* handle, Ref<Object> object) {
  Slot& slot = *static_cast<Slot*>(handle);
  predefined_.push_back(object);
  slot.object = object.get();
  if (!object->slot_) object->slot_ = &slot;
}

void Handles::unbind(void* handle) {
  const Object* object = std::exchange(static_cast<Slot*>(handle)->object, nullptr);
  std::erase_if(predefined_, [&](const Ref<Object>& bound) { return bound.get() == object; });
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
  for (const Ref<Object>& object : predefined_) object->slot_->object = nullptr;
  predefined_.clear();
}

Borrowed::Borrowed(Object& object) : slot_(library().handles.open(object)) { ++slot_.borrows; }

Borrowed::~Borrowed() {
  --slot_.borrows;
  Handles::close_if_unused(slot_);
}

}  // namespace plumb::mpi
