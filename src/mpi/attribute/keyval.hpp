#pragma once

#include "src/mpi/attribute/attributes.hpp"

namespace plumb::mpi {

// A key's callbacks, with the signatures of `language`. A null one does nothing.
struct KeyvalCallbacks {
  const Front& front;
  Language language = Language::c;
  AnyFunction* copy = nullptr;
  AnyFunction* erase = nullptr;
  // C's pointer or Fortran's number.
  int64_t extra_state = 0;
};

// An attribute key. Its number is its slot's index, which no ABI's predefined key can be.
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
  int copy_in_fortran(int owner, const AttributeValue& value, AttributeValue& copy,
                      int& flag) const;
  template <class Number>
  int delete_in_fortran(int owner, const AttributeValue& value) const;
  void check(int code, const char* callback) const;

  Kind served_;
  KeyvalCallbacks callbacks_;
};

// The bodies of the attribute calls, for every language and kind of object.
int create_keyval(Kind kind, KeyvalCallbacks callbacks);
void free_keyval(Kind kind, int& keyval);
void set_attribute(Annotated& object, int keyval, AttributeValue value);
bool get_attribute(const Front& front, Annotated& object, int keyval, void*& value);
bool get_fortran_attribute(const Front& front, Annotated& object, int keyval, int64_t& value);
void delete_attribute(Annotated& object, int keyval);

}  // namespace plumb::mpi
