// What MPI-5 lets a program ask of the ABI. Fortran's types are always gfortran's.
#include <cstring>

#include "src/mpi/life/api.hpp"

namespace plumb::mpi::api {
namespace {

void check_booleans(int logical_size, const void* logical_true, const void* logical_false) {
  if (logical_size < 1 || logical_size > 16 || (logical_size & (logical_size - 1)) != 0)
    raise(MPI_ERR_ARG, "logical_size is {}, but must be 1, 2, 4, 8 or 16", logical_size);
  if (!logical_true || !logical_false)
    raise(MPI_ERR_ARG, "logical_true or logical_false is a null pointer");
}

[[noreturn]] void reject_other_fortran() {
  raise(MPI_ERR_ABI, "Fortran's properties are set already, to those of gfortran");
}

}  // namespace

void Abi_get_version(const Front& front, int& abi_major, int& abi_minor) {
  abi_major = static_cast<int>(front.abi_version);
  abi_minor = static_cast<int>(front.abi_subversion);
}

void Abi_get_info(InfoHandle& info) {
  const Ref<Info> sizes = make_ref<Info>();
  for (const char* key : {"mpi_aint_size", "mpi_count_size", "mpi_offset_size"})
    sizes->set(key, std::to_string(sizeof(int64_t)));
  info = publish(sizes);
}

void Abi_get_fortran_info(InfoHandle& info) {
  const Ref<Info> facts = make_ref<Info>();
  for (const char* type : {"logical", "integer", "real"})
    facts->set(fmt::format("mpi_{}_size", type), "4");
  facts->set("mpi_double_precision_size", "8");
  for (const char* type :
       {"logical1", "logical2", "logical4", "logical8", "logical16", "integer1", "integer2",
        "integer4", "integer8", "integer16", "real2", "real4", "real8", "real16", "complex4",
        "complex8", "complex16", "complex32", "double_complex"})
    facts->set(fmt::format("mpi_{}_supported", type), "true");
  info = publish(facts);
}

void Abi_set_fortran_info(Info& /*info*/) { reject_other_fortran(); }

void Abi_get_fortran_booleans(int logical_size, void* logical_true, void* logical_false,
                              int& is_set) {
  check_booleans(logical_size, logical_true, logical_false);
  const __int128_t one = 1;
  std::memcpy(logical_true, &one, logical_size);
  std::memset(logical_false, 0, logical_size);
  is_set = 1;
}

void Abi_set_fortran_booleans(int logical_size, void* logical_true, void* logical_false) {
  check_booleans(logical_size, logical_true, logical_false);
  reject_other_fortran();
}

}  // namespace plumb::mpi::api
