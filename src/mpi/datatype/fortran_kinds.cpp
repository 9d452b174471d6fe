// The datatypes of Fortran's parameterised kinds, as gfortran has them.
#include <cfloat>
#include <map>

#include "src/mpi/datatype/api.hpp"
#include "src/mpi/runtime/chapter.hpp"

namespace plumb::mpi {
namespace {

struct FortranKind {
  int precision;
  int range;
  DatatypeHandle type;
};

// Each is made once, and lasts until finalize without being the application's to free.
class KindTypes final : public ChapterOf<KindTypes> {
 public:
  DatatypeHandle find_or_make(DatatypeHandle like, Contents contents) {
    const Arguments arguments(contents.combiner, contents.integers);
    auto made = made_.find(arguments);
    if (made == made_.end()) {
      const auto type = make_ref<Datatype>(resolve<Datatype>(like, "kind"), std::move(contents));
      made = made_.try_emplace(arguments, *type).first;
    }
    return made->second.as<Datatype>();
  }

 private:
  using Arguments = std::pair<int, decltype(Contents::integers)>;

  std::map<Arguments, Borrowed> made_;
};

DatatypeHandle floating_kind(int combiner, std::span<const FortranKind> kinds, int precision,
                             int range) {
  if (precision == MPI_UNDEFINED && range == MPI_UNDEFINED)
    raise(MPI_ERR_ARG, "p and r are both MPI_UNDEFINED");
  for (const FortranKind& kind : kinds)
    if (precision <= kind.precision && range <= kind.range)
      return KindTypes::get().find_or_make(kind.type, {combiner, {precision, range}});
  raise(MPI_ERR_ARG, "no kind has precision {} and range {}", precision, range);
}

}  // namespace

std::unique_ptr<Chapter> open_kind_types() { return std::make_unique<KindTypes>(); }

void api::Type_create_f90_real(int p, int r, DatatypeHandle& newtype) {
  const FortranKind kinds[] = {{6, 37, MPI_REAL},
                               {15, 307, MPI_DOUBLE_PRECISION},
                               {LDBL_DIG, 4931, MPI_LONG_DOUBLE},
                               {33, 4931, MPI_REAL16}};
  newtype = floating_kind(MPI_COMBINER_F90_REAL, kinds, p, r);
}

void api::Type_create_f90_complex(int p, int r, DatatypeHandle& newtype) {
  const FortranKind kinds[] = {{6, 37, MPI_COMPLEX},
                               {15, 307, MPI_DOUBLE_COMPLEX},
                               {LDBL_DIG, 4931, MPI_C_LONG_DOUBLE_COMPLEX},
                               {33, 4931, MPI_COMPLEX32}};
  newtype = floating_kind(MPI_COMBINER_F90_COMPLEX, kinds, p, r);
}

void api::Type_create_f90_integer(int r, DatatypeHandle& newtype) {
  const FortranKind kinds[] = {{0, 2, MPI_INTEGER1},
                               {0, 4, MPI_INTEGER2},
                               {0, 9, MPI_INTEGER},
                               {0, 18, MPI_INTEGER8},
                               {0, 38, MPI_INTEGER16}};
  for (const FortranKind& kind : kinds) {
    if (r > kind.range) continue;
    newtype = KindTypes::get().find_or_make(kind.type, {MPI_COMBINER_F90_INTEGER, {r}});
    return;
  }
  raise(MPI_ERR_ARG, "no integer kind has range {}", r);
}

void api::Type_match_size(const Front& front, int typeclass, int size, DatatypeHandle& datatype) {
  const std::pair<int, DatatypeHandle> sized_types[] = {
      {MPI_TYPECLASS_INTEGER, MPI_INTEGER1},  {MPI_TYPECLASS_INTEGER, MPI_INTEGER2},
      {MPI_TYPECLASS_INTEGER, MPI_INTEGER4},  {MPI_TYPECLASS_INTEGER, MPI_INTEGER8},
      {MPI_TYPECLASS_INTEGER, MPI_INTEGER16}, {MPI_TYPECLASS_REAL, MPI_REAL4},
      {MPI_TYPECLASS_REAL, MPI_REAL8},        {MPI_TYPECLASS_REAL, MPI_REAL16},
      {MPI_TYPECLASS_COMPLEX, MPI_COMPLEX8},  {MPI_TYPECLASS_COMPLEX, MPI_COMPLEX16},
      {MPI_TYPECLASS_COMPLEX, MPI_COMPLEX32}, {MPIX_TYPECLASS_LOGICAL, MPI_LOGICAL1},
      {MPIX_TYPECLASS_LOGICAL, MPI_LOGICAL2}, {MPIX_TYPECLASS_LOGICAL, MPI_LOGICAL4},
      {MPIX_TYPECLASS_LOGICAL, MPI_LOGICAL8}, {MPIX_TYPECLASS_LOGICAL, MPI_LOGICAL16},
      {MPI_TYPECLASS_REAL, MPI_REAL2},        {MPI_TYPECLASS_COMPLEX, MPI_COMPLEX4}};
  for (const auto& [its_class, type] : sized_types) {
    if (its_class != typeclass || resolve<Datatype>(type, "kind").extent() != size) continue;
    // Open MPI 4.1's mpi.h has no name for these two.
    if (front.version < 4 && (type == MPI_REAL2 || type == MPI_COMPLEX4)) break;
    datatype = type;
    return;
  }
  raise(MPI_ERR_ARG, "no datatype of typeclass {} has size {}", shown(typeclass), size);
}

}  // namespace plumb::mpi
