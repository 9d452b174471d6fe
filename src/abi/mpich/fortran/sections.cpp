#include "src/abi/mpich/fortran/sections.hpp"

#include <algorithm>
#include <cstring>
#include <span>

namespace plumb::fortran {
namespace {

constexpr int most_dimensions = 31;

struct GnuDescriptor {
  void* base;
  size_t offset;
  ptrdiff_t element_bytes;
  int version;
  int8_t rank;
  // Never 0. Intel has unused flags here.
  int8_t type;
  int16_t attribute;
  ptrdiff_t bytes_per_stride;
  struct {
    ptrdiff_t stride, lower_bound, upper_bound;
  } dimensions[most_dimensions];
};

struct IntelDescriptor {
  void* base;
  ptrdiff_t element_bytes;
  ptrdiff_t offset;
  uint64_t flags;
  ptrdiff_t rank;
  ptrdiff_t reserved;
  struct {
    ptrdiff_t extent, stride_bytes, lower_bound;
  } dimensions[most_dimensions];
};

// An array as runs of adjacent bytes, all of one length.
class Runs {
 public:
  explicit Runs(const Descriptor& array) {
    if (const auto& gnu = reinterpret_cast<const GnuDescriptor&>(array); gnu.type != 0) {
      run_bytes_ = gnu.element_bytes;
      for (const auto& each : std::span(gnu.dimensions, gnu.rank))
        add({each.upper_bound - each.lower_bound + 1, each.stride * gnu.bytes_per_stride});
    } else {
      const auto& intel = reinterpret_cast<const IntelDescriptor&>(array);
      run_bytes_ = intel.element_bytes;
      for (const auto& each : std::span(intel.dimensions, intel.rank))
        add({each.extent, each.stride_bytes});
    }
  }

  bool have_gaps() const { return rank_ > 0 && run_bytes_ > 0; }
  size_t run_bytes() const { return run_bytes_; }
  size_t total_bytes() const { return run_bytes_ * count_; }

  // Calls `visit` with each run's distance from the base, in Fortran's order.
  void each(const auto& visit) const { visit_below(rank_, 0, visit); }

 private:
  struct Dimension {
    ptrdiff_t extent;
    ptrdiff_t stride_bytes;
  };

  void add(Dimension dimension) {
    // An assumed-size array has a last extent of -1, and like an empty one it has no gaps.
    if (dimension.extent <= 0) {
      run_bytes_ = 0;
    } else if (rank_ == 0 && dimension.stride_bytes == run_bytes_) {
      run_bytes_ *= dimension.extent;
    } else if (dimension.extent > 1) {
      dimensions_[rank_++] = dimension;
      count_ *= dimension.extent;
    }
  }

  void visit_below(int rank, ptrdiff_t distance, const auto& visit) const {
    if (rank == 0) return visit(distance);
    const Dimension& outermost = dimensions_[rank - 1];
    for (ptrdiff_t index = 0; index < outermost.extent; ++index)
      visit_below(rank - 1, distance + index * outermost.stride_bytes, visit);
  }

  ptrdiff_t run_bytes_;
  size_t count_ = 1;
  int rank_ = 0;
  Dimension dimensions_[most_dimensions];
};

}  // namespace

bool is_contiguous(const Descriptor& array) { return !Runs(array).have_gaps(); }

PackedSection::PackedSection(const Descriptor& array, Access access)
    : array_(array), access_(access), address_(buffer_of(array.base)) {
  const Runs runs(array);
  if (!runs.have_gaps()) return;
  copy_ = std::make_unique_for_overwrite<char[]>(runs.total_bytes());
  char* next = copy_.get();
  address_ = next;
  runs.each([&](ptrdiff_t distance) {
    next = std::copy_n(static_cast<const char*>(array.base) + distance, runs.run_bytes(), next);
  });
}

PackedSection::~PackedSection() {
  if (!copy_ || access_ == Access::read) return;
  const Runs runs(array_);
  const char* next = copy_.get();
  runs.each([&](ptrdiff_t distance) {
    std::memcpy(static_cast<char*>(array_.base) + distance, next, runs.run_bytes());
    next += runs.run_bytes();
  });
}

TypedSection::TypedSection(const Descriptor& array, MPI_Count count, MPI_Datatype datatype)
    : datatype_(datatype) {
  const Runs runs(array);
  // The call itself reports a bad count or a null datatype.
  if (!runs.have_gaps() || count <= 0 || datatype == MPI_DATATYPE_NULL) return;
  MPI_Aint lower = 0, extent = 0, first_byte = 0, bytes = 0;
  if (PMPI_Type_get_extent(datatype, &lower, &extent) != MPI_SUCCESS) return;
  PMPI_Type_get_true_extent(datatype, &first_byte, &bytes);
  is_usable_ = extent > 0 && first_byte >= 0 && first_byte + bytes <= extent &&
               runs.run_bytes() % extent == 0 &&
               static_cast<size_t>(count) <= runs.total_bytes() / extent;
  if (!is_usable_) return;

  std::vector<MPI_Count> lengths, distances;
  runs.each([&](ptrdiff_t distance) {
    if (count == 0) return;
    count -= lengths.emplace_back(std::min<MPI_Count>(count, runs.run_bytes() / extent));
    distances.push_back(distance);
  });
  is_derived_ = is_usable_ =
      PMPI_Type_create_hindexed_c(lengths.size(), lengths.data(), distances.data(), datatype,
                                  &datatype_) == MPI_SUCCESS;
  if (is_derived_) PMPI_Type_commit(&datatype_);
}

TypedSection::~TypedSection() {
  if (is_derived_) PMPI_Type_free(&datatype_);
}

}  // namespace plumb::fortran
