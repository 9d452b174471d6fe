// Gives back a constructor's arguments. Those of a _c form that are counts or addresses come as
// large counts.
#include <algorithm>

#include "src/mpi/datatype/api.hpp"

namespace plumb::mpi {
namespace {

// Which of `contents.integers` are large counts.
std::span<const int64_t> large_integers(const Contents& contents) {
  const std::span<const int64_t> all = contents.integers;
  if (contents.form == CountForm::classic) return all.first(0);
  if (contents.combiner == MPI_COMBINER_SUBARRAY) return all.subspan(1, 3 * all[0]);
  return contents.combiner == MPI_COMBINER_DARRAY ? all.subspan(3, all[2]) : all;
}

struct ArgumentCounts {
  explicit ArgumentCounts(const Contents& contents)
      : integers(std::ssize(contents.integers) - std::ssize(large_integers(contents))),
        addresses(contents.form == CountForm::large ? 0 : std::ssize(contents.addresses)),
        large_counts(std::ssize(contents.integers) + std::ssize(contents.addresses) - integers -
                     addresses) {}
  int64_t integers;
  int64_t addresses;
  int64_t large_counts;
};

void require_classic(const Datatype& datatype) {
  if (datatype.contents().form == CountForm::large)
    raise(MPI_ERR_TYPE, "the datatype was made with large counts, so use this call's _c form");
}

void check_room(bool is_given, int64_t room, int64_t needed, const char* what) {
  if (needed == 0) return;
  if (room < needed)
    raise(MPI_ERR_ARG, "max_{} is {}, but the datatype has {}", what, room, needed);
  if (!is_given) raise(MPI_ERR_ARG, "array_of_{} is a null pointer", what);
}

}  // namespace

void api::Type_get_envelope_c(Datatype& datatype, int64_t& integers, int64_t& addresses,
                              int64_t& large_counts, int64_t& datatypes, int& combiner) {
  const ArgumentCounts counts(datatype.contents());
  integers = counts.integers;
  addresses = counts.addresses;
  large_counts = counts.large_counts;
  datatypes = std::ssize(datatype.contents().types);
  combiner = datatype.contents().combiner;
}

void api::Type_get_envelope(Datatype& datatype, int& integers, int& addresses, int& datatypes,
                            int& combiner) {
  require_classic(datatype);
  const Contents& contents = datatype.contents();
  if (contents.integers.size() > INT32_MAX)
    raise(MPI_ERR_COUNT, "the datatype has more arguments than an int can count");
  integers = static_cast<int>(contents.integers.size());
  addresses = static_cast<int>(contents.addresses.size());
  datatypes = static_cast<int>(contents.types.size());
  combiner = contents.combiner;
}

void api::Type_get_contents_c(const Front& front, Datatype& datatype, int64_t max_integers,
                              int64_t max_addresses, int64_t max_large_counts,
                              int64_t max_datatypes, int* integers, int64_t* addresses,
                              int64_t* large_counts, DatatypeList datatypes) {
  const Contents& contents = datatype.contents();
  if (contents.combiner == MPI_COMBINER_NAMED)
    raise(MPI_ERR_TYPE, "datatype is {}, which is named and has no contents", describe(datatype));
  const ArgumentCounts counts(contents);
  check_room(integers != nullptr, max_integers, counts.integers, "integers");
  check_room(addresses != nullptr, max_addresses, counts.addresses, "addresses");
  check_room(large_counts != nullptr, max_large_counts, counts.large_counts, "large_counts");
  check_room(static_cast<bool>(datatypes), max_datatypes, std::ssize(contents.types), "datatypes");

  // Only these two take constants; another's displacement might look like one.
  const bool has_constants =
      contents.combiner == MPI_COMBINER_SUBARRAY || contents.combiner == MPI_COMBINER_DARRAY;
  const std::span<const int64_t> large = large_integers(contents);
  for (const int64_t& value : contents.integers) {
    if (&value >= large.data() && &value < large.data() + large.size())
      *large_counts++ = value;
    else
      *integers++ =
          has_constants ? front.from_core(static_cast<int>(value)) : static_cast<int>(value);
  }
  std::ranges::copy(contents.addresses,
                    contents.form == CountForm::large ? large_counts : addresses);
  for (size_t index = 0; index < contents.types.size(); ++index)
    datatypes.set(index, publish_equivalent(*contents.types[index]));
}

void api::Type_get_contents(const Front& front, Datatype& datatype, int max_integers,
                            int max_addresses, int max_datatypes, int* integers, int64_t* addresses,
                            DatatypeList datatypes) {
  require_classic(datatype);
  Type_get_contents_c(front, datatype, max_integers, max_addresses, 0, max_datatypes, integers,
                      addresses, nullptr, datatypes);
}

}  // namespace plumb::mpi
