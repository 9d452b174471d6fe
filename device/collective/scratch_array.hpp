#pragma once

#include <memory>
#include <type_traits>

#include "device/core/pool.hpp"

namespace plumb {

// A value-initialised array from a pool.
template <class T>
class ScratchArray {
  static_assert(std::is_trivially_destructible_v<T>);

 public:
  ScratchArray() = default;
  ScratchArray(Pool& pool, size_t count) : storage_(pool, count * sizeof(T)) {
    std::uninitialized_value_construct_n(data(), count);
  }

  T* data() const { return reinterpret_cast<T*>(storage_.data()); }
  T& operator[](size_t index) const { return data()[index]; }

 private:
  Scratch storage_;
};

}  // namespace plumb
