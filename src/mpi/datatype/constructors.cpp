#include <algorithm>

#include "src/mpi/datatype/api.hpp"

namespace plumb::mpi {
namespace {

using Values = std::vector<int64_t>;

// An array argument with no entry below `least`.
Values given_array(Integers values, int64_t count, int64_t least, const char* name) {
  check_array(static_cast<bool>(values), count, name);
  Values array(count);
  for (int64_t index = 0; index < count; ++index) {
    array[index] = values[index];
    if (array[index] < least)
      raise(MPI_ERR_ARG, "{}[{}] is {}, but must be at least {}", name, index, array[index], least);
  }
  return array;
}

Values given_constants(const Front& front, ConstantSet set, Integers values, int count,
                       const char* name) {
  Values array = given_array(values, count, INT64_MIN, name);
  for (int64_t& value : array) value = front.to_core(set, static_cast<int>(value));
  return array;
}

Values given_lengths(Integers lengths, int64_t count) {
  return given_array(lengths, count, 0, "array_of_blocklengths");
}

Values given_displacements(Integers displacements, int64_t count) {
  return given_array(displacements, count, INT64_MIN, "array_of_displacements");
}

int64_t given_length(int64_t length) {
  if (length < 0) raise(MPI_ERR_ARG, "blocklength is {}, which is negative", length);
  return length;
}

int given_dimensions(int dimensions) {
  if (dimensions < 1) raise(MPI_ERR_ARG, "ndims is {}, but must be at least 1", dimensions);
  return dimensions;
}

int given_order(int order) {
  if (order != MPI_ORDER_C && order != MPI_ORDER_FORTRAN)
    raise(MPI_ERR_ARG, "order is {}, which is neither MPI_ORDER_C nor MPI_ORDER_FORTRAN", order);
  return order;
}

// Gathers a constructor's arguments in the order of MPI_Type_get_contents.
class Recipe {
 public:
  Recipe(int combiner, CountForm form) : contents_{.combiner = combiner, .form = form} {}

  Recipe& integer(int64_t value) {
    contents_.integers.push_back(value);
    return *this;
  }
  Recipe& integers(const Values& values) {
    contents_.integers.insert(contents_.integers.end(), values.begin(), values.end());
    return *this;
  }
  Recipe& address(int64_t value) {
    contents_.addresses.push_back(value);
    return *this;
  }
  Recipe& addresses(Values values) {
    contents_.addresses = std::move(values);
    return *this;
  }
  Recipe& type(Datatype& value) {
    contents_.types.emplace_back(value);
    return *this;
  }
  DatatypeHandle build() { return publish(make_ref<Datatype>(std::move(contents_))); }

 private:
  Contents contents_;
};

void check_distribution(int axis, int64_t size, int64_t distribution, int64_t block,
                        int64_t processes) {
  if (distribution == MPI_DISTRIBUTE_NONE) return;
  if (distribution != MPI_DISTRIBUTE_BLOCK && distribution != MPI_DISTRIBUTE_CYCLIC)
    raise(MPI_ERR_ARG, "array_of_distribs[{}] is {}, which is no distribution", axis, distribution);
  if (block == MPI_DISTRIBUTE_DFLT_DARG) return;
  if (block < 1) raise(MPI_ERR_ARG, "array_of_dargs[{}] is {}, but must be positive", axis, block);
  if (distribution == MPI_DISTRIBUTE_BLOCK && block * processes < size)
    raise(MPI_ERR_ARG, "array_of_dargs[{}] is {}: {} such blocks do not cover {} elements", axis,
          block, processes, size);
}

}  // namespace

void api::Type_contiguous(CountForm form, Count count, Datatype& oldtype, DatatypeHandle& newtype) {
  newtype = Recipe(MPI_COMBINER_CONTIGUOUS, form).integer(count).type(oldtype).build();
}

void api::Type_vector(CountForm form, Count count, int64_t blocklength, int64_t stride,
                      Datatype& oldtype, DatatypeHandle& newtype) {
  newtype = Recipe(MPI_COMBINER_VECTOR, form)
                .integer(count)
                .integer(given_length(blocklength))
                .integer(stride)
                .type(oldtype)
                .build();
}

void api::Type_create_hvector(CountForm form, Count count, int64_t blocklength, int64_t stride,
                              Datatype& oldtype, DatatypeHandle& newtype) {
  newtype = Recipe(MPI_COMBINER_HVECTOR, form)
                .integer(count)
                .integer(given_length(blocklength))
                .address(stride)
                .type(oldtype)
                .build();
}

void api::Type_indexed(CountForm form, Count count, Integers blocklengths, Integers displacements,
                       Datatype& oldtype, DatatypeHandle& newtype) {
  newtype = Recipe(MPI_COMBINER_INDEXED, form)
                .integer(count)
                .integers(given_lengths(blocklengths, count))
                .integers(given_displacements(displacements, count))
                .type(oldtype)
                .build();
}

void api::Type_create_hindexed(CountForm form, Count count, Integers blocklengths,
                               Integers displacements, Datatype& oldtype, DatatypeHandle& newtype) {
  newtype = Recipe(MPI_COMBINER_HINDEXED, form)
                .integer(count)
                .integers(given_lengths(blocklengths, count))
                .addresses(given_displacements(displacements, count))
                .type(oldtype)
                .build();
}

void api::Type_create_indexed_block(CountForm form, Count count, int64_t blocklength,
                                    Integers displacements, Datatype& oldtype,
                                    DatatypeHandle& newtype) {
  newtype = Recipe(MPI_COMBINER_INDEXED_BLOCK, form)
                .integer(count)
                .integer(given_length(blocklength))
                .integers(given_displacements(displacements, count))
                .type(oldtype)
                .build();
}

void api::Type_create_hindexed_block(CountForm form, Count count, int64_t blocklength,
                                     Integers displacements, Datatype& oldtype,
                                     DatatypeHandle& newtype) {
  newtype = Recipe(MPI_COMBINER_HINDEXED_BLOCK, form)
                .integer(count)
                .integer(given_length(blocklength))
                .addresses(given_displacements(displacements, count))
                .type(oldtype)
                .build();
}

void api::Type_create_struct(CountForm form, Count count, Integers blocklengths,
                             Integers displacements, DatatypeList types, DatatypeHandle& newtype) {
  Recipe recipe(MPI_COMBINER_STRUCT, form);
  recipe.integer(count)
      .integers(given_lengths(blocklengths, count))
      .addresses(given_displacements(displacements, count));
  check_array(static_cast<bool>(types), count, "array_of_types");
  for (int64_t index = 0; index < count; ++index)
    recipe.type(resolve<Datatype>(types[index], "an entry of array_of_types"));
  newtype = recipe.build();
}

void api::Type_create_subarray(CountForm form, int ndims, Integers sizes, Integers subsizes,
                               Integers starts, int order, Datatype& oldtype,
                               DatatypeHandle& newtype) {
  Recipe recipe(MPI_COMBINER_SUBARRAY, form);
  // The standard wants at least 1 element on each axis, but codes with empty ranks rely on 0.
  recipe.integer(given_dimensions(ndims))
      .integers(given_array(sizes, ndims, 1, "array_of_sizes"))
      .integers(given_array(subsizes, ndims, 0, "array_of_subsizes"))
      .integers(given_array(starts, ndims, 0, "array_of_starts"))
      .integer(given_order(order));
  for (int axis = 0; axis < ndims; ++axis)
    if (starts[axis] > sizes[axis] - subsizes[axis])
      raise(MPI_ERR_ARG, "in dimension {}, start {} and subsize {} reach past size {}", axis,
            starts[axis], subsizes[axis], sizes[axis]);
  newtype = recipe.type(oldtype).build();
}

void api::Type_create_darray(const Front& front, CountForm form, int size, int rank, int ndims,
                             Integers gsizes, Integers distribs, Integers dargs, Integers psizes,
                             int order, Datatype& oldtype, DatatypeHandle& newtype) {
  if (rank < 0 || rank >= size) raise(MPI_ERR_ARG, "rank is {}, but size is {}", rank, size);
  Recipe recipe(MPI_COMBINER_DARRAY, form);
  recipe.integer(size)
      .integer(rank)
      .integer(given_dimensions(ndims))
      .integers(given_array(gsizes, ndims, 1, "array_of_gsizes"));
  const Values distributions =
      given_constants(front, distribution_set, distribs, ndims, "array_of_distribs");
  const Values blocks = given_constants(front, block_size_set, dargs, ndims, "array_of_dargs");
  recipe.integers(distributions)
      .integers(blocks)
      .integers(given_array(psizes, ndims, 1, "array_of_psizes"))
      .integer(given_order(order));
  int64_t grid = 1;
  for (int axis = 0; axis < ndims; ++axis) {
    check_distribution(axis, gsizes[axis], distributions[axis], blocks[axis], psizes[axis]);
    grid = std::min(grid * psizes[axis], int64_t{size} + 1);
  }
  if (grid != size) raise(MPI_ERR_ARG, "the product of array_of_psizes is not size, {}", size);
  newtype = recipe.type(oldtype).build();
}

void api::Type_create_resized(CountForm form, Datatype& oldtype, int64_t lb, int64_t extent,
                              DatatypeHandle& newtype) {
  newtype = Recipe(MPI_COMBINER_RESIZED, form).address(lb).address(extent).type(oldtype).build();
}

void api::Type_dup(Datatype& oldtype, DatatypeHandle& newtype) {
  Contents contents{.combiner = MPI_COMBINER_DUP};
  contents.types.emplace_back(oldtype);
  const auto duplicate = make_ref<Datatype>(oldtype, std::move(contents));
  newtype = MPI_DATATYPE_NULL;
  copy_attributes(oldtype, *duplicate);
  newtype = publish(duplicate);
}

void api::Type_commit(DatatypeHandle& datatype) {
  resolve<Datatype>(datatype, "datatype").commit();
}

void api::Type_free(DatatypeHandle& datatype) {
  const Ref<Datatype> type = resolve<Datatype>(datatype, "datatype");
  if (type->is_permanent())
    raise(MPI_ERR_TYPE, "datatype is {}, which is predefined and cannot be freed", describe(*type));
  type->attributes().delete_all(*type);
  retire<Datatype>(datatype, "datatype");
}

}  // namespace plumb::mpi
