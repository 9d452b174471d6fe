#pragma once

#include "src/mpi/attribute/attributes.hpp"

namespace plumb::mpi {

// A key's callbacks, with the signatures of `language`. A null one does nothing.
struct KeyvalCallbacks {
  using Function = void (*)();

  Language language = Language::c;
  Function copy = nullptr;
  Function erase = nullptr;
  // C's pointer or Fortran's number.
  MPI_Aint extra_state = 0;
};

// An attribute key. Its number is its Fortran handle, and so above the predefined keys.
class Keyval final : public Object {
 public:
  static constexpr Kind own_kind = Kind::keyval;

  Keyval(Kind served, KeyvalCallbacks callbacks)
      : Object(own_kind), served_(served), callbacks_(callbacks) {}

  Kind served() const { return served_; }
  int number() const { return Handles::slot_of(*this)->index; }

  // Both call the application, and raise if it fails. False if there is to be no copy.
  bool call_copy(Object& owner, AttributeValue& value, AttributeValue& copy) const;
  void call_delete(Object& owner, AttributeValue& value) const;

 private:
  template <class Number>
  int copy_in_fortran(MPI_Fint owner, const AttributeValue& value, AttributeValue& copy,
                      int& flag) const;
  template <class Number>
  int delete_in_fortran(MPI_Fint owner, const AttributeValue& value) const;
  void check(int code, const char* callback) const;

  Kind served_;
  KeyvalCallbacks callbacks_;
};

// The bodies of the attribute calls, for every language and kind of object.
int create_keyval(Kind kind, KeyvalCallbacks callbacks);
void free_keyval(Kind kind, int& keyval);
void set_attribute(Annotated& object, int keyval, AttributeValue value);
bool get_attribute(Annotated& object, int keyval, void*& value);
bool get_fortran_attribute(Annotated& object, int keyval, MPI_Aint& value);
void delete_attribute(Annotated& object, int keyval);

}  // namespace plumb::mpi
