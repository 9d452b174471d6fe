#include <algorithm>

#include "src/mpi/datatype/api.hpp"
#include "src/mpi/datatype/scalars.hpp"

namespace plumb::mpi {
namespace {

int int_or_undefined(int64_t value) {
  return value > INT32_MAX ? MPI_UNDEFINED : static_cast<int>(value);
}

void check_room(const void* array, int room, size_t needed, const char* what) {
  if (needed == 0) return;
  if (room < static_cast<int64_t>(needed))
    raise(MPI_ERR_ARG, "max_{} is {}, but the datatype has {}", what, room, needed);
  if (!array) raise(MPI_ERR_ARG, "array_of_{} is a null pointer", what);
}

}  // namespace

void api::Type_size(Datatype& datatype, int& size) {
  size = int_or_undefined(static_cast<int64_t>(datatype.size()));
}

void api::Type_size_x(Datatype& datatype, MPI_Count& size) {
  size = static_cast<MPI_Count>(datatype.size());
}

void api::Type_get_extent(Datatype& datatype, MPI_Aint& lb, MPI_Aint& extent) {
  lb = datatype.bounds().lower;
  extent = datatype.extent();
}

void api::Type_get_extent_x(Datatype& datatype, MPI_Count& lb, MPI_Count& extent) {
  lb = datatype.bounds().lower;
  extent = datatype.extent();
}

void api::Type_get_true_extent(Datatype& datatype, MPI_Aint& true_lb, MPI_Aint& true_extent) {
  true_lb = datatype.layout().true_lower_bound();
  true_extent = datatype.layout().true_extent();
}

void api::Type_get_true_extent_x(Datatype& datatype, MPI_Count& true_lb, MPI_Count& true_extent) {
  true_lb = datatype.layout().true_lower_bound();
  true_extent = datatype.layout().true_extent();
}

void api::Get_address(const void* location, MPI_Aint& address) {
  address = reinterpret_cast<MPI_Aint>(location);
}

void api::Type_get_envelope(Datatype& datatype, int& integers, int& addresses, int& datatypes,
                            int& combiner) {
  const Contents& contents = datatype.contents();
  if (contents.integers.size() > INT32_MAX)
    raise(MPI_ERR_COUNT, "the datatype has more arguments than an int can count");
  integers = static_cast<int>(contents.integers.size());
  addresses = static_cast<int>(contents.addresses.size());
  datatypes = static_cast<int>(contents.types.size());
  combiner = contents.combiner;
}

void api::Type_get_contents(Datatype& datatype, int max_integers, int max_addresses,
                            int max_datatypes, int* integers, MPI_Aint* addresses,
                            MPI_Datatype* datatypes) {
  const Contents& contents = datatype.contents();
  if (contents.combiner == MPI_COMBINER_NAMED)
    raise(MPI_ERR_TYPE, "datatype is {}, which is named and has no contents", describe(datatype));
  check_room(integers, max_integers, contents.integers.size(), "integers");
  check_room(addresses, max_addresses, contents.addresses.size(), "addresses");
  check_room(datatypes, max_datatypes, contents.types.size(), "datatypes");
  std::copy(contents.integers.begin(), contents.integers.end(), integers);
  std::copy(contents.addresses.begin(), contents.addresses.end(), addresses);
  for (const Ref<Datatype>& type : contents.types) *datatypes++ = publish_equivalent(*type);
}

void api::Get_count(const MPI_Status& status, Datatype& datatype, int& count) {
  const size_t size = datatype.size();
  if (size == 0)
    count = status._ucount == 0 ? 0 : MPI_UNDEFINED;
  else if (status._ucount % size != 0)
    count = MPI_UNDEFINED;
  else
    count = int_or_undefined(static_cast<int64_t>(status._ucount / size));
}

void api::Get_elements_x(const MPI_Status& status, Datatype& datatype, MPI_Count& count) {
  count = scalars_in(datatype, status._ucount).value_or(MPI_UNDEFINED);
}

void api::Get_elements(const MPI_Status& status, Datatype& datatype, int& count) {
  count = int_or_undefined(scalars_in(datatype, status._ucount).value_or(MPI_UNDEFINED));
}

void api::Status_set_elements_x(MPI_Status& status, Datatype& datatype, Count count) {
  status._ucount = bytes_of_scalars(datatype, count);
}

void api::Status_set_elements(MPI_Status& status, Datatype& datatype, Count count) {
  Status_set_elements_x(status, datatype, count);
}

}  // namespace plumb::mpi
