#include "src/mpi/attribute/attributes.hpp"

#include <list>
#include <map>

#include "src/mpi/attribute/keyval.hpp"

namespace plumb::mpi {

// A callback may change any attribute and free any object, so whoever calls one holds the entry
// and its owner, and assumes nothing about the list afterwards.
struct Attributes::Entry : Counted {
  Entry(Keyval& key, AttributeValue initial) : keyval(key), number(key), value(initial) {}

  Ref<Keyval> keyval;
  // Keeps the key's number in use after the key is freed. Callbacks are still given that number,
  // and libraries use it to reach other attributes.
  Borrowed number;
  AttributeValue value;
  // Its delete callback has begun, and must not run again.
  bool deleted = false;
};

// Never empty.
struct Attributes::Entries {
  using Order = std::list<Ref<Entry>>;

  // Changes nothing if it throws.
  void append(Ref<Entry> entry) {
    Order added{std::move(entry)};
    by_keyval.emplace(added.front()->keyval.get(), added.begin());
    in_order_set.splice(in_order_set.end(), added);
  }

  Order in_order_set;
  std::map<const Keyval*, Order::iterator> by_keyval;
};

void* AttributeValue::for_c() {
  if (language_ == Language::c) return reinterpret_cast<void*>(number_);
  return language_ == Language::fortran_integer ? static_cast<void*>(&integer_) : &number_;
}

Attributes::Attributes() = default;
Attributes::~Attributes() = default;

Attributes::Entry* Attributes::entry_of(const Keyval& keyval) const {
  if (!entries_) return nullptr;
  const auto found = entries_->by_keyval.find(&keyval);
  return found == entries_->by_keyval.end() ? nullptr : found->second->get();
}

void Attributes::append(Ref<Entry> entry) {
  if (entries_) return entries_->append(std::move(entry));
  auto entries = std::make_unique<Entries>();
  entries->append(std::move(entry));
  entries_ = std::move(entries);
}

void Attributes::remove(Object& owner, Ref<Entry> entry) {
  if (!std::exchange(entry->deleted, true)) {
    try {
      entry->keyval->call_delete(owner, entry->value);
    } catch (...) {
      entry->deleted = false;
      throw;
    }
  }
  if (entry_of(*entry->keyval) != entry.get()) return;
  entries_->in_order_set.erase(entries_->by_keyval.extract(entry->keyval.get()).mapped());
  if (entries_->by_keyval.empty()) entries_.reset();
}

AttributeValue* Attributes::find(const Keyval& keyval) const {
  Entry* entry = entry_of(keyval);
  return entry ? &entry->value : nullptr;
}

void Attributes::set(Object& owner, Keyval& keyval, AttributeValue value) {
  const Ref<Object> held(owner);
  Ref<Entry> entry = make_ref<Entry>(keyval, value);
  while (Entry* old = entry_of(keyval)) remove(owner, *old);
  append(std::move(entry));
}

void Attributes::erase(Object& owner, const Keyval& keyval) {
  const Ref<Object> held(owner);
  if (Entry* entry = entry_of(keyval)) remove(owner, *entry);
}

void Attributes::copy_to(Object& owner, Attributes& into) const {
  if (!entries_) return;
  const Ref<Object> held(owner);
  const Entries::Order originals = entries_->in_order_set;
  for (const Ref<Entry>& original : originals) {
    if (original->deleted) continue;
    // Its place comes first, so that no copy is lost for want of memory.
    const Ref<Entry> copy = make_ref<Entry>(*original->keyval, AttributeValue());
    into.append(copy);
    copy->deleted = true;
    if (original->keyval->call_copy(owner, original->value, copy->value))
      copy->deleted = false;
    else
      into.remove(owner, copy);
  }
}

void Attributes::delete_all(Object& owner) {
  if (!entries_) return;
  const Ref<Object> held(owner);
  while (entries_) remove(owner, entries_->in_order_set.back());
}

void Attributes::forget() { entries_.reset(); }

void copy_attributes(Annotated& original, Annotated& duplicate) {
  try {
    original.attributes().copy_to(original, duplicate.attributes());
  } catch (...) {
    duplicate.attributes().delete_all(duplicate);
    throw;
  }
}

}  // namespace plumb::mpi
