#pragma once

#include "src/mpi/base/newer_abi.hpp"
#include "src/mpi/datatype/datatype.hpp"

namespace plumb::mpi::api {

void Status_c2f(const MPI_Status& c_status, MPI_Fint& f_status);
void Status_f2c(const MPI_Fint& f_status, MPI_Status& c_status);
void Status_c2f08(const MPI_Status& c_status, MPI_F08_status& f08_status);
void Status_f082c(const MPI_F08_status& f08_status, MPI_Status& c_status);
void Status_f2f08(const MPI_Fint& f_status, MPI_F08_status& f08_status);
void Status_f082f(const MPI_F08_status& f08_status, MPI_Fint& f_status);

// Removed in MPI 3.0.
void Type_extent(Datatype& datatype, MPI_Aint& extent);
void Type_lb(Datatype& datatype, MPI_Aint& lb);
void Type_ub(Datatype& datatype, MPI_Aint& ub);

}  // namespace plumb::mpi::api
