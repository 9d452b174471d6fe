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
  // destroyed; see last_destructors.hpp.
  bool running = false;
};

extern Library the_library;
inline Library& library() { return the_library; }

template <class T>
using HandleOf = Handle<T::own_kind>;

[[noreturn, gnu::cold]] void reject_handle(Kind kind, const Slot* slot, bool is_null,
                                           const char* argument);

// The object that a handle names. `argument` is for the error message.
template <class T>
T& resolve(HandleOf<T> handle, const char* argument) {
  Object* object = handle.object();
  if (!object) [[unlikely]]
    reject_handle(T::own_kind, handle.slot, handle == null_handle<T::own_kind>, argument);
  return static_cast<T&>(*object);
}

// The same, but null for the null handle.
template <class T>
T* resolve_optional(HandleOf<T> handle, const char* argument) {
  Object* object = handle.object();
  if (!object && (!handle.slot || handle != null_handle<T::own_kind>)) [[unlikely]]
    reject_handle(T::own_kind, handle.slot, false, argument);
  return static_cast<T*>(object);
}

// Gives the application a handle that it must free.
template <class T>
HandleOf<T> publish(T& object, uint32_t shard) {
  return {&library().handles.publish(object, shard)};
}

template <class T>
HandleOf<T> publish(T& object) {
  return publish(object, 0);
}

template <class T>
HandleOf<T> publish(const Ref<T>& object) {
  return object ? publish(*object) : null_handle<T::own_kind>;
}

// Frees the application's handle, and sets it to null.
template <class T>
void retire(HandleOf<T>& handle, const char* argument) {
  library().handles.retire(resolve<T>(handle, argument));
  handle = null_handle<T::own_kind>;
}

// A handle that is good for a scope, for a callback, even if the application has freed its own.
class Borrowed {
 public:
  explicit Borrowed(Object& object);
  Borrowed(const Borrowed&) = delete;
  Borrowed& operator=(const Borrowed&) = delete;
  ~Borrowed();

  template <class T>
  HandleOf<T> as() const {
    return {&slot_};
  }
  const Slot& slot() const { return slot_; }

 private:
  Slot& slot_;
};

}  // namespace plumb::mpi
