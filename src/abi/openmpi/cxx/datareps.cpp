// Each of a data representation's two conversions may be in C or in C++.

#include <mpi.h>

#include "src/abi/closures.hpp"

namespace plumb::cxx {
namespace {

struct Conversion {
  Conversion(MPI_Datarep_conversion_function* function) : in_c(function) {}
  Conversion(MPI::Datarep_conversion_function* function) : in_cxx(function) {}
  explicit operator bool() const { return in_c || in_cxx; }

  MPI_Datarep_conversion_function* in_c = nullptr;
  MPI::Datarep_conversion_function* in_cxx = nullptr;
};

struct Representation {
  Conversion read;
  Conversion write;
  MPI::Datarep_extent_function* extent;
  void* extra_state;
};

template <Conversion Representation::*direction>
int convert(void* userbuf, MPI_Datatype datatype, int count, void* filebuf, MPI_Offset position,
            void* state) {
  const Representation& representation = Closures<Representation>::at(state);
  const Conversion& conversion = representation.*direction;
  if (conversion.in_c)
    return conversion.in_c(userbuf, datatype, count, filebuf, position, representation.extra_state);
  MPI::Datatype type(datatype);
  conversion.in_cxx(userbuf, type, count, filebuf, position, representation.extra_state);
  return MPI_SUCCESS;
}

int extent_in_file(MPI_Datatype datatype, MPI_Aint* extent, void* state) {
  const Representation& representation = Closures<Representation>::at(state);
  representation.extent(MPI::Datatype(datatype), *extent, representation.extra_state);
  return MPI_SUCCESS;
}

void register_representation(const char* name, const Representation& representation) {
  MPI_Register_datarep(name, representation.read ? &convert<&Representation::read> : nullptr,
                       representation.write ? &convert<&Representation::write> : nullptr,
                       representation.extent ? extent_in_file : nullptr,
                       Closures<Representation>::acquire(representation));
}

}  // namespace
}  // namespace plumb::cxx

void MPI::Register_datarep(const char* datarep, Datarep_conversion_function* read,
                           Datarep_conversion_function* write, Datarep_extent_function* extent,
                           void* extra_state) {
  plumb::cxx::register_representation(datarep, {read, write, extent, extra_state});
}

void MPI::Register_datarep(const char* datarep, Datarep_conversion_function* read,
                           MPI_Datarep_conversion_function* write, Datarep_extent_function* extent,
                           void* extra_state) {
  plumb::cxx::register_representation(datarep, {read, write, extent, extra_state});
}

void MPI::Register_datarep(const char* datarep, MPI_Datarep_conversion_function* read,
                           Datarep_conversion_function* write, Datarep_extent_function* extent,
                           void* extra_state) {
  plumb::cxx::register_representation(datarep, {read, write, extent, extra_state});
}

void MPI::Register_datarep(const char* datarep, MPI_Datarep_conversion_function* read,
                           MPI_Datarep_conversion_function* write, Datarep_extent_function* extent,
                           void* extra_state) {
  plumb::cxx::register_representation(datarep, {read, write, extent, extra_state});
}
