#pragma once

#include <span>
#include <string_view>
#include <type_traits>

#include "src/mpi/base/library.hpp"

namespace plumb::mpi {

// An entry point passes each C argument, with its name, as an Argument. The type that the function
// in namespace `api` declares for it then chooses the check:
//
//   the C type itself    no check
//   Comm&, Datatype&...  a live handle of that kind
//   Comm*, Info*...      the same, or null for the null handle
//   T& for a T*          not a null pointer; T may be a function
//   std::string_view     not a null pointer
//   Count                not negative
template <class T>
struct Argument {
  T value;
  const char* name;

  operator T() const { return value; }

  template <class Target>
  requires std::is_same_v<typename Target::Handle, T>
  operator Target&() const { return resolve<std::remove_const_t<Target>>(value, name); }

  template <class Target>
  requires std::is_same_v<typename Target::Handle, T>
  operator Target*() const { return resolve_optional<std::remove_const_t<Target>>(value, name); }

  template <class Function>
  requires(std::is_function_v<Function>&& std::is_same_v<Function*, T>) operator Function&() const {
    if (!value) raise(MPI_ERR_ARG, "{} is a null pointer", name);
    return *value;
  }
};

// For arrays and pointers to typed data, as opposed to handles, buffers and callbacks.
template <class T>
struct PointerArgument {
  T* value;
  const char* name;

  operator T*() const { return value; }
  operator T&() const { return *checked(); }
  operator std::string_view() const requires std::is_same_v<T, const char> { return checked(); }

 private:
  T* checked() const {
    if (!value) raise(MPI_ERR_ARG, "{} is a null pointer", name);
    return value;
  }
};

// An array argument, which may be null only if it is empty.
template <class T>
std::span<T> checked_array(T* first, int64_t count, const char* argument) {
  if (count < 0) raise(MPI_ERR_ARG, "the length of {} is {}, which is negative", argument, count);
  if (count > 0 && !first) raise(MPI_ERR_ARG, "{} is a null pointer", argument);
  return {first, static_cast<size_t>(count)};
}

// A number of elements, widened to 64 bits.
class Count {
 public:
  Count(int64_t value, const char* name = "count") : value_(value) {
    if (value < 0) [[unlikely]]
      raise(MPI_ERR_COUNT, "{} is {}, which is negative", name, value);
  }
  template <class T>
  Count(Argument<T> argument) : Count(argument.value, argument.name) {}
  operator int64_t() const { return value_; }

 private:
  int64_t value_;
};

}  // namespace plumb::mpi
