#pragma once

#include "src/mpi/base/library.hpp"

namespace plumb::mpi {

// The values cached on one communicator, datatype or window. Its destructor calls no callback.
class Attributes {
 public:
  Attributes();
  ~Attributes();

  // Runs the copy callbacks of `owner`'s attributes, and stores the copies in `into`.
  void copy_to(Object& owner, Attributes& into) const;
  // Runs the delete callbacks, the latest set first. Throws if one fails.
  void delete_all(Object& owner);
  // Drops them all, and calls no callback.
  void forget();

 private:
  struct Entries;
  std::unique_ptr<Entries> entries_;
};

// The base of communicators, datatypes and windows. The attribute and name calls of all three are
// written once, against this.
class Annotated : public Object {
 public:
  std::string_view name() const override { return name_; }
  void set_name(std::string_view name) { name_ = name.substr(0, MPI_MAX_OBJECT_NAME - 1); }
  Attributes& attributes() { return attributes_; }
  // For a predefined key such as MPI_WIN_SIZE: the pointer that C is given.
  virtual bool predefined_attribute(int /*keyval*/, void*& /*value*/) { return false; }
  void abandon() override { attributes_.forget(); }

 protected:
  using Object::Object;

 private:
  std::string name_;
  Attributes attributes_;
};

}  // namespace plumb::mpi
