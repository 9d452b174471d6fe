#pragma once

#include <list>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "src/mpi/base/library.hpp"

// This folder has info objects, MPI_INFO_ENV among them.
namespace plumb::mpi {

class Info : public Object {
 public:
  static constexpr Kind own_kind = Kind::info;
  using Entries = std::list<std::pair<std::string, std::string>>;

  Info() : Object(own_kind) {}

  std::optional<std::string_view> get(std::string_view key) const;
  void set(std::string_view key, std::string_view value);
  bool erase(std::string_view key);
  Ref<Info> clone() const;
  // In the order in which the keys were first set.
  const Entries& entries() const { return entries_; }
  // For n < entries().size().
  std::string_view nth_key(int64_t n);

 private:
  Entries entries_;
  std::map<std::string_view, Entries::iterator> by_key_;
  // Where `nth_key` last looked, so that going through the keys takes one step for each.
  Entries::iterator cursor_ = entries_.end();
  int64_t cursor_number_ = 0;
};

// The longest value, with its terminator, that the library itself sets. Every ABI has room for it.
inline constexpr size_t own_value_limit = 256;

// Fills MPI_INFO_ENV, once the runtime has started.
void describe_own_environment();

// Copies at most `limit` characters, and a terminator.
inline void copy_text(std::string_view text, char* into, size_t limit) {
  into[text.copy(into, limit)] = 0;
}

}  // namespace plumb::mpi
