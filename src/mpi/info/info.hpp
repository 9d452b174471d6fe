#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "src/mpi/base/library.hpp"

namespace plumb::mpi {

class Info : public Object {
 public:
  static constexpr Kind own_kind = Kind::info;
  using Handle = MPI_Info;
  static Handle null_handle() { return MPI_INFO_NULL; }

  Info() : Object(own_kind) {}

  std::optional<std::string_view> get(std::string_view key) const;
  void set(std::string_view key, std::string_view value);
  bool erase(std::string_view key);
  Ref<Info> clone() const;
  // In the order in which the keys were first set.
  const std::vector<std::pair<std::string, std::string>>& entries() const { return entries_; }

 private:
  std::vector<std::pair<std::string, std::string>> entries_;
};

// Copies at most `limit` characters, and a terminator.
inline void copy_text(std::string_view text, char* into, size_t limit) {
  into[text.copy(into, limit)] = 0;
}

}  // namespace plumb::mpi
