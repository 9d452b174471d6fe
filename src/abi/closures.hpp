#pragma once

#include <cstring>
#include <map>
#include <mutex>
#include <type_traits>

namespace plumb {

// Keeps another language's callbacks and their state, as the `extra_state` of a C callback. Equal
// closures are stored once, and any that are never released go when the library is unloaded.
template <class Closure>
class Closures {
 public:
  static void* acquire(const Closure& closure) {
    const std::lock_guard guard(mutex_);
    const auto place = uses_.try_emplace(closure, 0).first;
    ++place->second;
    return const_cast<Closure*>(&place->first);
  }

  static const Closure& at(const void* state) { return *static_cast<const Closure*>(state); }

  static void release(const void* state) {
    const std::lock_guard guard(mutex_);
    const auto place = uses_.find(at(state));
    if (--place->second == 0) uses_.erase(place);
  }

 private:
  static_assert(std::has_unique_object_representations_v<Closure>);
  struct ByBytes {
    bool operator()(const Closure& left, const Closure& right) const {
      return std::memcmp(&left, &right, sizeof(Closure)) < 0;
    }
  };

  static inline std::mutex mutex_;
  static inline std::map<Closure, size_t, ByBytes> uses_;
};

}  // namespace plumb
