#pragma once

#include "src/mpi/base/newer_abi.hpp"

namespace plumb::mpi::api {

void Status_c2f(const MPI_Status& c_status, MPI_Fint& f_status);
void Status_f2c(const MPI_Fint& f_status, MPI_Status& c_status);
void Status_c2f08(const MPI_Status& c_status, MPI_F08_status& f08_status);
void Status_f082c(const MPI_F08_status& f08_status, MPI_Status& c_status);
void Status_f2f08(const MPI_Fint& f_status, MPI_F08_status& f08_status);
void Status_f082f(const MPI_F08_status& f08_status, MPI_Fint& f_status);

}  // namespace plumb::mpi::api
