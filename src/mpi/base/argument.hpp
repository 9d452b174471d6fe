#pragma once

#include <span>
#include <string_view>
#include <type_traits>

#include "src/mpi/base/library.hpp"

namespace plumb::mpi {

[[noreturn, gnu::cold]] void reject_null(const char* argument);

// An entry point passes each C argument, with its name, as an Argument. The type that the function
// in namespace `api` declares for it then chooses the check:
//
//   the C type itself    no check
//   Comm&, Datatype&...  a live handle of that kind
//   Comm*, Info*...      the same, or null for the null handle
//   T& for a T*          not a null pointer
//   std::string_view     not a null pointer
//   Count                not negative
//   Integers             no check
//
// Two parameters that C does not have may come first: `const Front&`, the caller's ABI, and
// `CountForm`.
template <class T>
struct Argument {
  T value;
  const char* name;

  operator T() const { return value; }

  template <class Target>
  requires std::is_same_v<Handle<Target::own_kind>, T>
  operator Target&() const { return resolve<std::remove_const_t<Target>>(value, name); }

  template <class Target>
  requires std::is_same_v<Handle<Target::own_kind>, T>
  operator Target*() const { return resolve_optional<std::remove_const_t<Target>>(value, name); }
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
    if (!value) reject_null(name);
    return value;
  }
};

// An array argument, which may be null only if it is empty.
inline void check_array(bool is_given, int64_t count, const char* argument) {
  if (count < 0) raise(MPI_ERR_ARG, "the length of {} is {}, which is negative", argument, count);
  if (count > 0 && !is_given) raise(MPI_ERR_ARG, "{} is a null pointer", argument);
}

template <class T>
std::span<T> checked_array(T* first, int64_t count, const char* argument) {
  check_array(first != nullptr, count, argument);
  return {first, static_cast<size_t>(count)};
}

// Whether the application called a function's _c form.
enum class CountForm { classic, large };

// An array of counts or displacements of either width, which is read where it lies.
class Integers {
 public:
  Integers() = default;
  template <class T>
  Integers(PointerArgument<T> argument) : first_(argument.value), is_wide_(sizeof(T) == 8) {}

  int64_t operator[](size_t index) const {
    return is_wide_ ? static_cast<const int64_t*>(first_)[index]
                    : static_cast<const int*>(first_)[index];
  }
  explicit operator bool() const { return first_ != nullptr; }

 private:
  const void* first_ = nullptr;
  bool is_wide_ = false;
};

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
