#pragma once

#include "src/instance/process_lock.hpp"
#include "src/mpi/base/error.hpp"
#include "src/mpi/base/handles.hpp"

namespace plumb::mpi {

// What exists from the library's load to its unload. It is made before any other static object, so
// a chapter binds its predefined handles from a static initialiser.
struct Library {
  ~Library() { handles.clear(); }

  // Each entry point holds it, or one shard's part of it. Drop it, with Unlocked, around every call
  // into the application.
  static constexpr Lock& lock = process_lock;
  Handles handles;
  // The process may exit in this state with threads still in MPI, so no static object is then
  // destroyed; see src/abi/static_objects.hpp.
  bool running = false;
};

extern Library* const the_library;
inline Library& library() { return *the_library; }

[[noreturn, gnu::cold]] void reject_handle(Kind kind, const void* handle, const void* null_handle,
                                           const char* argument);

// The object that a handle names. `argument` is for the error message.
template <class T>
T& resolve(typename T::Handle handle, const char* argument) {
  const auto* slot = reinterpret_cast<const Slot*>(handle);
  if (!slot || slot->mark != Slot::mark_of(T::own_kind) || !slot->object) [[unlikely]]
    reject_handle(T::own_kind, handle, T::null_handle(), argument);
  return static_cast<T&>(*slot->object);
}

// The same, but null for the null handle.
template <class T>
T* resolve_optional(typename T::Handle handle, const char* argument) {
  return handle == T::null_handle() ? nullptr : &resolve<T>(handle, argument);
}

// Gives the application a handle that it must free.
template <class T>
typename T::Handle publish(T& object, uint32_t shard) {
  return reinterpret_cast<typename T::Handle>(&library().handles.publish(object, shard));
}
template <class T>
typename T::Handle publish(T& object) {
  return publish(object, 0);
}
template <class T>
typename T::Handle publish(const Ref<T>& object) {
  return object ? publish(*object) : T::null_handle();
}

// Frees the application's handle, and sets it to null.
template <class T>
void retire(typename T::Handle& handle, const char* argument) {
  library().handles.retire(resolve<T>(handle, argument));
  handle = T::null_handle();
}

// A handle that is good for a scope, for a callback, even if the application has freed its own.
class Borrowed {
 public:
  explicit Borrowed(Object& object);
  Borrowed(const Borrowed&) = delete;
  Borrowed& operator=(const Borrowed&) = delete;
  ~Borrowed();

  template <class Handle>
  Handle as() const {
    return reinterpret_cast<Handle>(&slot_);
  }
  MPI_Fint fortran() const { return slot_.index; }

 private:
  Slot& slot_;
};

}  // namespace plumb::mpi
