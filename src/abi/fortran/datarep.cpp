// Data representations whose conversions are Fortran subroutines.

#include "src/abi/closures.hpp"
#include "src/abi/fortran/arguments.hpp"

namespace plumb::fortran {

using Conversion = void(void* userbuf, MPI_Fint* datatype, void* count, void* filebuf,
                        MPI_Offset* position, MPI_Aint* extra_state, MPI_Fint* ierror);
using FileExtent = void(MPI_Fint* datatype, MPI_Aint* extent, MPI_Aint* extra_state,
                        MPI_Fint* ierror);

// MPI_CONVERSION_FN_NULL of mpif.h, and those of the mpi_f08 module if the program uses it.
#pragma GCC visibility push(default)
extern "C" {
Conversion mpi_conversion_fn_null_;
[[gnu::weak]] Conversion __mpi_f08_callbacks_MOD_mpi_conversion_fn_null;
[[gnu::weak]] Conversion __mpi_f08_callbacks_MOD_mpi_conversion_fn_null_c;
[[gnu::weak]] Conversion mpi_f08_callbacks_mp_mpi_conversion_fn_null_c_;
}
#pragma GCC visibility pop

namespace {

struct Representation {
  Conversion* read;
  Conversion* write;
  FileExtent* extent;
  MPI_Aint extra_state;
};

template <Conversion* Representation::*direction, class Count>
int convert(void* userbuf, MPI_Datatype datatype, Count count, void* filebuf, MPI_Offset position,
            void* state) {
  Representation representation = Closures<Representation>::at(state);
  MPI_Fint type = Datatype::from_c(datatype);
  MPI_Fint code = MPI_SUCCESS;
  (representation.*direction)(userbuf, &type, &count, filebuf, &position,
                              &representation.extra_state, &code);
  return code;
}

int extent_in_file(MPI_Datatype datatype, MPI_Aint* extent, void* state) {
  Representation representation = Closures<Representation>::at(state);
  MPI_Fint type = Datatype::from_c(datatype);
  MPI_Fint code = MPI_SUCCESS;
  representation.extent(&type, extent, &representation.extra_state, &code);
  return code;
}

bool is_null(Conversion* conversion) {
  return conversion == mpi_conversion_fn_null_ ||
         conversion == __mpi_f08_callbacks_MOD_mpi_conversion_fn_null ||
         conversion == __mpi_f08_callbacks_MOD_mpi_conversion_fn_null_c ||
         conversion == mpi_f08_callbacks_mp_mpi_conversion_fn_null_c_;
}

template <class Count>
int register_with(auto function, const std::string& name, const Representation& given) {
  return function(name.c_str(),
                  is_null(given.read) ? nullptr : &convert<&Representation::read, Count>,
                  is_null(given.write) ? nullptr : &convert<&Representation::write, Count>,
                  extent_in_file, Closures<Representation>::acquire(given));
}

}  // namespace

extern "C" {

void plumb_mpi_register_datarep(const char* datarep, Conversion* read, Conversion* write,
                                FileExtent* extent, const MPI_Aint* extra_state, MPI_Fint* ierror,
                                int datarep_length) {
  finish(ierror, register_with<int>(PMPI_Register_datarep, trimmed(datarep, datarep_length),
                                    {read, write, extent, *extra_state}));
}
PLUMB_FORTRAN_NAMES(mpi_register_datarep, MPI_REGISTER_DATAREP, MPI_Register_datarep)

#if MPI_VERSION >= 4
void plumb_mpi_register_datarep_c(const char* datarep, Conversion* read, Conversion* write,
                                  FileExtent* extent, const MPI_Aint* extra_state, MPI_Fint* ierror,
                                  int datarep_length) {
  finish(ierror, register_with<MPI_Count>(PMPI_Register_datarep_c, trimmed(datarep, datarep_length),
                                          {read, write, extent, *extra_state}));
}
PLUMB_F08_NAMES(plumb_mpi_register_datarep_c, register_datarep_c_f08_)
#endif
}
}  // namespace plumb::fortran
