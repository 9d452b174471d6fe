#include "src/mpi/datatype/scalars.hpp"

namespace plumb::mpi {
namespace {

// A place in a packed stream, in both units.
struct Place {
  int64_t bytes = 0;
  int64_t scalars = 0;
};

// The last boundary between scalars that is at or before `target`, measured in `unit`.
Place boundary_before(const Datatype& whole, int64_t Place::*unit, int64_t target) {
  Place place;
  const auto size_of_one = [](const Datatype& type) {
    return Place{static_cast<int64_t>(type.size()), type.scalars()};
  };
  // Passes as many whole elements as fit, up to `most`, and returns how many.
  const auto pass = [&](const Datatype& type, int64_t most) {
    const Place one = size_of_one(type);
    const int64_t count = std::min(most, (target - place.*unit) / one.*unit);
    place.bytes += count * one.bytes;
    place.scalars += count * one.scalars;
    return count;
  };

  const Datatype* type = &whole;
  pass(*type, INT64_MAX);
  while (!type->scalar()) {
    const Datatype::Part* part = type->parts().data();
    while (pass(*part->type, part->count) == part->count) ++part;
    type = part->type;
  }
  pass(*type->scalar(), INT64_MAX);
  return place;
}

}  // namespace

std::optional<int64_t> scalars_in(const Datatype& type, size_t bytes) {
  if (bytes == 0) return 0;
  if (type.size() == 0 || bytes > INT64_MAX) return std::nullopt;
  const Place place = boundary_before(type, &Place::bytes, static_cast<int64_t>(bytes));
  if (static_cast<size_t>(place.bytes) != bytes) return std::nullopt;
  return place.scalars;
}

size_t bytes_of_scalars(const Datatype& type, int64_t count) {
  if (type.size() == 0) return 0;
  int64_t most = 0;
  const int64_t elements = count / type.scalars() + (count % type.scalars() != 0 ? 1 : 0);
  if (__builtin_mul_overflow(elements, type.size(), &most))
    raise(MPI_ERR_COUNT, "the size of {} basic elements overflows 63 bits", count);
  return boundary_before(type, &Place::scalars, count).bytes;
}

ScalarCursor::ScalarCursor(const Datatype& type, int64_t count) {
  if (count != 0 && type.size() != 0) enter({&type, count});
}

void ScalarCursor::enter(Datatype::Part part) {
  while (!part.type->scalar()) {
    levels_.push_back({part.type, part.count, 1});
    part = part.type->parts().front();
  }
  run_ = {part.type->scalar(), part.count * part.type->scalars()};
}

void ScalarCursor::advance(int64_t count) {
  run_.count -= count;
  while (run_.count == 0 && !levels_.empty()) {
    Level& level = levels_.back();
    if (level.next_part < level.type->parts().size())
      enter(level.type->parts()[level.next_part++]);
    else if (--level.repeats != 0)
      level.next_part = 0;
    else
      levels_.pop_back();
  }
}

}  // namespace plumb::mpi
