// The datatypes of Fortran's parameterised kinds, as gfortran has them.
#include <cfloat>
#include <map>

#include "src/mpi/base/newer_abi.hpp"
#include "src/mpi/datatype/api.hpp"
#include "src/mpi/runtime/extension.hpp"

namespace plumb::mpi {
namespace {

const auto integer16_handle = reinterpret_cast<MPI_Datatype>(&ompi_mpi_integer16);

struct FortranKind {
  int precision;
  int range;
  MPI_Datatype type;
};

// Each is made once, and lasts until finalize without being the application's to free.
class KindTypes final : Extension {
 public:
  MPI_Datatype find_or_make(MPI_Datatype like, Contents contents) {
    const Arguments arguments(contents.combiner, contents.integers);
    auto made = made_.find(arguments);
    if (made == made_.end()) {
      const auto type = make_ref<Datatype>(resolve<Datatype>(like, "kind"), std::move(contents));
      made = made_.try_emplace(arguments, *type).first;
    }
    return made->second.as<MPI_Datatype>();
  }

 private:
  using Arguments = std::pair<int, decltype(Contents::integers)>;

  void stop() override { made_.clear(); }

  std::map<Arguments, Borrowed> made_;
};

KindTypes kind_types;

MPI_Datatype floating_kind(int combiner, std::span<const FortranKind> kinds, int precision,
                           int range) {
  if (precision == MPI_UNDEFINED && range == MPI_UNDEFINED)
    raise(MPI_ERR_ARG, "p and r are both MPI_UNDEFINED");
  for (const FortranKind& kind : kinds)
    if (precision <= kind.precision && range <= kind.range)
      return kind_types.find_or_make(kind.type, {combiner, {precision, range}});
  raise(MPI_ERR_ARG, "no kind has precision {} and range {}", precision, range);
}

}  // namespace

void api::Type_create_f90_real(int p, int r, MPI_Datatype& newtype) {
  const FortranKind kinds[] = {{6, 37, MPI_REAL},
                               {15, 307, MPI_DOUBLE_PRECISION},
                               {LDBL_DIG, 4931, MPI_LONG_DOUBLE},
                               {33, 4931, MPI_REAL16}};
  newtype = floating_kind(MPI_COMBINER_F90_REAL, kinds, p, r);
}

void api::Type_create_f90_complex(int p, int r, MPI_Datatype& newtype) {
  const FortranKind kinds[] = {{6, 37, MPI_COMPLEX},
                               {15, 307, MPI_DOUBLE_COMPLEX},
                               {LDBL_DIG, 4931, MPI_C_LONG_DOUBLE_COMPLEX},
                               {33, 4931, MPI_COMPLEX32}};
  newtype = floating_kind(MPI_COMBINER_F90_COMPLEX, kinds, p, r);
}

void api::Type_create_f90_integer(int r, MPI_Datatype& newtype) {
  const FortranKind kinds[] = {{0, 2, MPI_INTEGER1},
                               {0, 4, MPI_INTEGER2},
                               {0, 9, MPI_INTEGER},
                               {0, 18, MPI_INTEGER8},
                               {0, 38, integer16_handle}};
  for (const FortranKind& kind : kinds) {
    if (r > kind.range) continue;
    newtype = kind_types.find_or_make(kind.type, {MPI_COMBINER_F90_INTEGER, {r}});
    return;
  }
  raise(MPI_ERR_ARG, "no integer kind has range {}", r);
}

void api::Type_match_size(int typeclass, int size, MPI_Datatype& datatype) {
  const std::pair<int, MPI_Datatype> sized_types[] = {
      {MPI_TYPECLASS_INTEGER, MPI_INTEGER1},     {MPI_TYPECLASS_INTEGER, MPI_INTEGER2},
      {MPI_TYPECLASS_INTEGER, MPI_INTEGER4},     {MPI_TYPECLASS_INTEGER, MPI_INTEGER8},
      {MPI_TYPECLASS_INTEGER, integer16_handle}, {MPI_TYPECLASS_REAL, MPI_REAL4},
      {MPI_TYPECLASS_REAL, MPI_REAL8},           {MPI_TYPECLASS_REAL, MPI_REAL16},
      {MPI_TYPECLASS_COMPLEX, MPI_COMPLEX8},     {MPI_TYPECLASS_COMPLEX, MPI_COMPLEX16},
      {MPI_TYPECLASS_COMPLEX, MPI_COMPLEX32}};
  for (const auto& [its_class, type] : sized_types) {
    if (its_class != typeclass || resolve<Datatype>(type, "kind").extent() != size) continue;
    datatype = type;
    return;
  }
  raise(MPI_ERR_ARG, "no datatype of typeclass {} has size {}", typeclass, size);
}

}  // namespace plumb::mpi
