#pragma once

#include "src/mpi/base/library.hpp"

// This folder stores attributes and runs their keys' callbacks. The calls are in caching/.
namespace plumb::mpi {

// How an attribute's value was given, which decides what each language reads (MPI-3.1, 17.2.7).
enum class Language : uint8_t {
  c,
  fortran_integer,  // MPI_ATTR_PUT and MPI_KEYVAL_CREATE
  fortran_address,  // their successors, which take INTEGER(KIND=MPI_ADDRESS_KIND)
};

class AttributeValue {
 public:
  AttributeValue(void* pointer = nullptr) : number_(reinterpret_cast<int64_t>(pointer)) {}
  AttributeValue(Language language, int64_t number)
      : number_(number), integer_(static_cast<int>(number)), language_(language) {}

  // C's own pointer, or the address of Fortran's number within this object.
  void* for_c();
  int64_t for_fortran() const { return number_; }

 private:
  int64_t number_;
  int integer_ = 0;
  Language language_ = Language::c;
};

class Keyval;

// The values cached on one communicator, datatype or window. Its destructor calls no callback.
class Attributes {
 public:
  Attributes();
  ~Attributes();

  bool empty() const { return !entries_; }
  // Null if there is none. It stays where it is until it is deleted or replaced.
  AttributeValue* find(const Keyval& keyval) const;
  // Both run the delete callback of the value that is there, and keep that value if it fails.
  void set(Object& owner, Keyval& keyval, AttributeValue value);
  void erase(Object& owner, const Keyval& keyval);

  // Runs the copy callbacks of `owner`'s attributes, and stores the copies in `into`.
  void copy_to(Object& owner, Attributes& into) const;
  // Runs the delete callbacks, the latest set first. Throws if one fails.
  void delete_all(Object& owner);
  // Drops them all, and calls no callback.
  void forget();

 private:
  struct Entry;
  struct Entries;
  Entry* entry_of(const Keyval& keyval) const;
  void append(Ref<Entry> entry);
  void remove(Object& owner, Ref<Entry> entry);

  std::unique_ptr<Entries> entries_;
};

// The base of communicators, datatypes and windows. The attribute and name calls of all three are
// written once, against this.
class Annotated : public Object {
 public:
  std::string_view name() const override { return name_; }
  void set_name(std::string_view name) { name_ = name; }
  Attributes& attributes() { return attributes_; }
  // For a predefined key such as MPI_WIN_SIZE: the pointer that C is given.
  virtual bool predefined_attribute(const Front& /*front*/, int /*keyval*/, void*& /*value*/) {
    return false;
  }
  void abandon() override { attributes_.forget(); }

 protected:
  using Object::Object;

 private:
  std::string name_;
  Attributes attributes_;
};

// For a duplicate. If a copy callback fails, the copies made so far are deleted again.
void copy_attributes(Annotated& original, Annotated& duplicate);

}  // namespace plumb::mpi
