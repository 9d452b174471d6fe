#include "src/mpi/datatype/api.hpp"
#include "src/mpi/datatype/scalars.hpp"

namespace plumb::mpi::api {

void Type_size(Datatype& datatype, int64_t& size) { size = static_cast<int64_t>(datatype.size()); }

void Type_get_extent(Datatype& datatype, int64_t& lb, int64_t& extent) {
  lb = datatype.bounds().lower;
  extent = datatype.extent();
}

void Type_get_true_extent(Datatype& datatype, int64_t& true_lb, int64_t& true_extent) {
  true_lb = datatype.layout().true_lower_bound();
  true_extent = datatype.layout().true_extent();
}

void Type_extent(Datatype& datatype, int64_t& extent) { extent = datatype.extent(); }
void Type_lb(Datatype& datatype, int64_t& lb) { lb = datatype.bounds().lower; }
void Type_ub(Datatype& datatype, int64_t& ub) { ub = datatype.bounds().upper; }

void Get_address(const void* location, int64_t& address) {
  address = reinterpret_cast<int64_t>(location);
}

void Get_count(const Status& status, Datatype& datatype, int64_t& count) {
  const size_t size = datatype.size();
  if (size == 0)
    count = status.bytes == 0 ? 0 : MPI_UNDEFINED;
  else
    count = status.bytes % size != 0 ? MPI_UNDEFINED : static_cast<int64_t>(status.bytes / size);
}

void Get_elements(const Status& status, Datatype& datatype, int64_t& count) {
  count = scalars_in(datatype, status.bytes).value_or(MPI_UNDEFINED);
}

void Status_set_elements(Status& status, Datatype& datatype, Count count) {
  status.bytes = bytes_of_scalars(datatype, count);
}

}  // namespace plumb::mpi::api
