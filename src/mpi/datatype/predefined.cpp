#include <type_traits>

#include <optional>
#include "src/mpi/datatype/api.hpp"

namespace plumb::mpi {
namespace {

static_assert(sizeof(long) == 8 && sizeof(long double) == 16 && sizeof(wchar_t) == 4);

constexpr Element c_char = std::is_signed_v<char> ? Element::int8 : Element::uint8;

constexpr OpSet opaque_ops = op_set(Operator::replace, Operator::no_op);
constexpr OpSet location_ops = opaque_ops | op_set(Operator::max_location, Operator::min_location);
constexpr OpSet logical_ops =
    opaque_ops | op_set(Operator::logical_and, Operator::logical_or, Operator::logical_xor);
constexpr OpSet complex_ops = opaque_ops | op_set(Operator::sum, Operator::product);
constexpr OpSet real_ops = complex_ops | op_set(Operator::max, Operator::min);
constexpr OpSet fortran_integer_ops =
    real_ops | op_set(Operator::bitwise_and, Operator::bitwise_or, Operator::bitwise_xor);
constexpr OpSet c_integer_ops = fortran_integer_ops | logical_ops;

using TypeName = Predefined<Kind::datatype>;

struct PredefinedType {
  TypeName handle;
  std::string_view name;
  Primitive primitive;
  std::optional<std::pair<TypeName, TypeName>> members;
};

constexpr PredefinedType predefined_types[] = {
#define SCALAR(handle, name, element, ops, external) {handle, name, {element, ops, external}},
#define PAIR(handle, name, element, ops, first, second) \
  {handle, name, {element, ops}, std::pair(first, second)},
#include "src/mpi/datatype/predefined.inc"
#undef SCALAR
#undef PAIR
};

Datatype& bound_to(TypeName handle) { return resolve<Datatype>(handle, "a member"); }

void bind_datatype(TypeName handle, std::string_view name, const Ref<Datatype>& type) {
  type->set_name(name);
  library().handles.bind(handle.slot(), type);
}

bool bind_datatypes() {
  for (const PredefinedType& row : predefined_types) {
    bind_datatype(row.handle, row.name,
                  row.members ? make_ref<Datatype>(row.primitive, bound_to(row.members->first),
                                                   bound_to(row.members->second))
                              : make_ref<Datatype>(row.primitive, &row - predefined_types));
  }
  bind_datatype(MPI_LB, "MPI_LB",
                make_ref<Datatype>(Bounds{.is_empty = false, .lower_is_marked = true}));
  bind_datatype(MPI_UB, "MPI_UB",
                make_ref<Datatype>(Bounds{.is_empty = false, .upper_is_marked = true}));
  return true;
}

[[maybe_unused]] const bool datatypes_are_bound = bind_datatypes();

}  // namespace

// Only the named pairs can be reduced, so there are no others.
void api::Type_get_value_index(Datatype& value_type, Datatype& index_type,
                               DatatypeHandle& pair_type) {
  pair_type = MPI_DATATYPE_NULL;
  for (const PredefinedType& row : predefined_types)
    if (row.primitive.ops == location_ops && &bound_to(row.members->first) == &value_type &&
        &bound_to(row.members->second) == &index_type)
      pair_type = row.handle;
}

}  // namespace plumb::mpi
