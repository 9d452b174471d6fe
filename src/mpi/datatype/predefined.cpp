#include <type_traits>

#include "src/mpi/base/newer_abi.hpp"
#include "src/mpi/datatype/datatype.hpp"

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

using Symbol = ompi_predefined_datatype_t;

struct PredefinedType {
  Symbol* handle;
  std::string_view name;
  Primitive primitive;
  Symbol* first = nullptr;
  Symbol* second = nullptr;
};

const PredefinedType predefined_types[] = {
#define SCALAR(symbol, name, element, ops, external) \
  {&ompi_mpi_##symbol, name, {element, ops, external}},
#define PAIR(symbol, name, element, ops, first, second) \
  {&ompi_mpi_##symbol, name, {element, ops}, &ompi_mpi_##first, &ompi_mpi_##second},
#include "src/mpi/datatype/predefined.inc"
#undef SCALAR
#undef PAIR
};

Datatype& bound_to(Symbol* handle) {
  return resolve<Datatype>(reinterpret_cast<MPI_Datatype>(handle), "a member");
}

void bind_datatype(Symbol* handle, std::string_view name, const Ref<Datatype>& type) {
  type->set_name(name);
  library().handles.bind(handle, type);
}

bool bind_datatypes() {
  for (const PredefinedType& row : predefined_types) {
    bind_datatype(row.handle, row.name,
                  row.first
                      ? make_ref<Datatype>(row.primitive, bound_to(row.first), bound_to(row.second))
                      : make_ref<Datatype>(row.primitive, &row - predefined_types));
  }
  bind_datatype(&ompi_mpi_lb, "MPI_LB",
                make_ref<Datatype>(Bounds{.is_empty = false, .lower_is_marked = true}));
  bind_datatype(&ompi_mpi_ub, "MPI_UB",
                make_ref<Datatype>(Bounds{.is_empty = false, .upper_is_marked = true}));
  return true;
}

[[maybe_unused]] const bool datatypes_are_bound = bind_datatypes();

}  // namespace
}  // namespace plumb::mpi
