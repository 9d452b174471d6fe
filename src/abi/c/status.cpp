#include <cstring>

#include "src/abi/c/api.hpp"
#include "src/abi/c/sentinels.hpp"
#include "src/mpi/base/error.hpp"

namespace plumb::mpi::api {
namespace {

// A status has the same bytes in all three languages; only its alignment differs.
void copy_status(const void* from, void* to) {
  static_assert(sizeof(MPI_Status) == sizeof(MPI_F08_status));
  if (is_ignored_status(from) || is_ignored_status(to))
    raise(MPI_ERR_ARG, "Fortran's MPI_STATUS_IGNORE is not a status that can be converted");
  std::memmove(to, from, sizeof(MPI_Status));
}

}  // namespace

void Status_c2f(const MPI_Status& c_status, MPI_Fint& f_status) {
  copy_status(&c_status, &f_status);
}
void Status_f2c(const MPI_Fint& f_status, MPI_Status& c_status) {
  copy_status(&f_status, &c_status);
}
void Status_c2f08(const MPI_Status& c_status, MPI_F08_status& f08_status) {
  copy_status(&c_status, &f08_status);
}
void Status_f082c(const MPI_F08_status& f08_status, MPI_Status& c_status) {
  copy_status(&f08_status, &c_status);
}
void Status_f2f08(const MPI_Fint& f_status, MPI_F08_status& f08_status) {
  copy_status(&f_status, &f08_status);
}
void Status_f082f(const MPI_F08_status& f08_status, MPI_Fint& f_status) {
  copy_status(&f08_status, &f_status);
}

}  // namespace plumb::mpi::api
