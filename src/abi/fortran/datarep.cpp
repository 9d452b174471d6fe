// Data representations whose conversions are Fortran subroutines.

#include "src/abi/closures.hpp"
#include "src/abi/fortran/arguments.hpp"

namespace plumb::fortran {

using Conversion = void(void* userbuf, MPI_Fint* datatype, MPI_Fint* count, void* filebuf,
                        MPI_Offset* position, MPI_Aint* extra_state, MPI_Fint* ierror);
using FileExtent = void(MPI_Fint* datatype, MPI_Aint* extent, MPI_Aint* extra_state,
                        MPI_Fint* ierror);

// MPI_CONVERSION_FN_NULL of mpif.h, and that of the mpi_f08 module if the program uses it.
extern "C" {
[[gnu::visibility("default")]] Conversion mpi_conversion_fn_null_;
[[gnu::weak]] [[gnu::visibility(
    "default")]] Conversion __mpi_f08_callbacks_MOD_mpi_conversion_fn_null;
}

namespace {

struct Representation {
  Conversion* read;
  Conversion* write;
  FileExtent* extent;
  MPI_Aint extra_state;
};

template <Conversion* Representation::*direction>
int convert(void* userbuf, MPI_Datatype datatype, int count, void* filebuf, MPI_Offset position,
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
         conversion == __mpi_f08_callbacks_MOD_mpi_conversion_fn_null;
}

}  // namespace

extern "C" {

void plumb_mpi_register_datarep(const char* datarep, Conversion* read, Conversion* write,
                                FileExtent* extent, const MPI_Aint* extra_state, MPI_Fint* ierror,
                                int datarep_length) {
  finish(ierror, PMPI_Register_datarep(
                     trimmed(datarep, datarep_length).c_str(),
                     is_null(read) ? nullptr : &convert<&Representation::read>,
                     is_null(write) ? nullptr : &convert<&Representation::write>, extent_in_file,
                     Closures<Representation>::acquire({read, write, extent, *extra_state})));
}
PLUMB_FORTRAN_NAMES(mpi_register_datarep, MPI_REGISTER_DATAREP, MPI_Register_datarep)
}
}  // namespace plumb::fortran
