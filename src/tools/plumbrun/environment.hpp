#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace plumb::launch {

// The variables of a process that is about to be started.
class Environment {
 public:
  // A copy of this process's.
  Environment();
  explicit Environment(std::vector<std::string> assignments)
      : assignments_(std::move(assignments)) {}

  // Empty if it is not set.
  std::string_view get(std::string_view name) const;
  bool has(std::string_view name) const { return !get(name).empty(); }
  void set(std::string_view name, std::string_view value);
  // Each is NAME=value.
  void assign(const std::vector<std::string>& assignments);
  void unset(std::string_view name);
  // Puts `item` first in a list separated by colons.
  void prepend(std::string_view name, std::string_view item);

  const std::vector<std::string>& assignments() const { return assignments_; }

 private:
  std::vector<std::string> assignments_;
};

// Asks Open MPI for a component that does not exist. Should a rank load it after all, because it is
// linked statically for one, it then stops and prints this, instead of running as a job of its own.
constexpr std::string_view trap_variable = "OMPI_MCA_pml";
constexpr std::string_view trap_value = "this_program_was_meant_to_load_Plumb_and_did_not";

// Makes programs that are linked to another MPI load Plumb's libraries, or fail.
void put_plumb_in_front(Environment& environment);

// Where a rank stands, which scripts read from the variables of mpirun and of Hydra.
struct Standing {
  int rank;
  int size;
  int local_rank;
  int local_size;
  int universe_size;
};
void tell_standing(Environment& environment, const Standing& standing);

}  // namespace plumb::launch
