#pragma once

#include <optional>

#include "src/mpi/datatype/datatype.hpp"

// A datatype's packed stream as a sequence of predefined scalars: the standard's basic elements.
namespace plumb::mpi {

// How many fill the stream's first `bytes`; empty if those end inside one.
std::optional<int64_t> scalars_in(const Datatype& type, size_t bytes);
// The bytes that the first `count` fill.
size_t bytes_of_scalars(const Datatype& type, int64_t count);

// Goes through the scalars of `count` elements, in runs of one type.
class ScalarCursor {
 public:
  ScalarCursor(const Datatype& type, int64_t count);

  bool at_end() const { return run_.count == 0; }
  // What is left of the current run.
  const Datatype::Part& run() const { return run_; }
  // By at most that.
  void advance(int64_t count);

 private:
  struct Level {
    const Datatype* type;
    int64_t repeats;
    size_t next_part;
  };
  void enter(Datatype::Part part);

  std::vector<Level> levels_;
  Datatype::Part run_{};
};

}  // namespace plumb::mpi
