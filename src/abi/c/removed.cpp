#include "src/abi/c/api.hpp"

namespace plumb::mpi::api {

void Type_extent(Datatype& datatype, MPI_Aint& extent) { extent = datatype.extent(); }

void Type_lb(Datatype& datatype, MPI_Aint& lb) { lb = datatype.bounds().lower; }

void Type_ub(Datatype& datatype, MPI_Aint& ub) { ub = datatype.bounds().upper; }

}  // namespace plumb::mpi::api
