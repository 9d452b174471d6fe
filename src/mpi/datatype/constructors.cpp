#include <algorithm>

#include "src/mpi/datatype/api.hpp"

namespace plumb::mpi {
namespace {

// An array argument with no entry below `least`.
std::span<const int> given_array(const int* values, int64_t count, int least, const char* name) {
  const std::span<const int> array = checked_array(values, count, name);
  for (size_t index = 0; index < array.size(); ++index)
    if (array[index] < least)
      raise(MPI_ERR_ARG, "{}[{}] is {}, but must be at least {}", name, index, array[index], least);
  return array;
}

std::span<const int> given_lengths(const int* lengths, int64_t count) {
  return given_array(lengths, count, 0, "array_of_blocklengths");
}

template <class T>
std::span<const T> given_displacements(const T* displacements, int64_t count) {
  return checked_array(displacements, count, "array_of_displacements");
}

int given_length(int length) {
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
  explicit Recipe(int combiner) { contents_.combiner = combiner; }

  Recipe& integer(int64_t value) {
    contents_.integers.push_back(static_cast<int>(value));
    return *this;
  }
  Recipe& integers(std::span<const int> values) {
    contents_.integers.insert(contents_.integers.end(), values.begin(), values.end());
    return *this;
  }
  Recipe& address(MPI_Aint value) {
    contents_.addresses.push_back(value);
    return *this;
  }
  Recipe& addresses(std::span<const MPI_Aint> values) {
    contents_.addresses.assign(values.begin(), values.end());
    return *this;
  }
  Recipe& type(Datatype& value) {
    contents_.types.emplace_back(value);
    return *this;
  }
  MPI_Datatype build() { return publish(make_ref<Datatype>(std::move(contents_))); }

 private:
  Contents contents_;
};

void check_distribution(int axis, int size, int distribution, int block, int processes) {
  if (distribution == MPI_DISTRIBUTE_NONE) return;
  if (distribution != MPI_DISTRIBUTE_BLOCK && distribution != MPI_DISTRIBUTE_CYCLIC)
    raise(MPI_ERR_ARG, "array_of_distribs[{}] is {}, which is no distribution", axis, distribution);
  if (block == MPI_DISTRIBUTE_DFLT_DARG) return;
  if (block < 1) raise(MPI_ERR_ARG, "array_of_dargs[{}] is {}, but must be positive", axis, block);
  if (distribution == MPI_DISTRIBUTE_BLOCK && int64_t{block} * processes < size)
    raise(MPI_ERR_ARG, "array_of_dargs[{}] is {}: {} such blocks do not cover {} elements", axis,
          block, processes, size);
}

}  // namespace

void api::Type_contiguous(Count count, Datatype& oldtype, MPI_Datatype& newtype) {
  newtype = Recipe(MPI_COMBINER_CONTIGUOUS).integer(count).type(oldtype).build();
}

void api::Type_vector(Count count, int blocklength, int stride, Datatype& oldtype,
                      MPI_Datatype& newtype) {
  newtype = Recipe(MPI_COMBINER_VECTOR)
                .integer(count)
                .integer(given_length(blocklength))
                .integer(stride)
                .type(oldtype)
                .build();
}

void api::Type_create_hvector(Count count, int blocklength, MPI_Aint stride, Datatype& oldtype,
                              MPI_Datatype& newtype) {
  newtype = Recipe(MPI_COMBINER_HVECTOR)
                .integer(count)
                .integer(given_length(blocklength))
                .address(stride)
                .type(oldtype)
                .build();
}

void api::Type_indexed(Count count, const int* blocklengths, const int* displacements,
                       Datatype& oldtype, MPI_Datatype& newtype) {
  newtype = Recipe(MPI_COMBINER_INDEXED)
                .integer(count)
                .integers(given_lengths(blocklengths, count))
                .integers(given_displacements(displacements, count))
                .type(oldtype)
                .build();
}

void api::Type_create_hindexed(Count count, const int* blocklengths, const MPI_Aint* displacements,
                               Datatype& oldtype, MPI_Datatype& newtype) {
  newtype = Recipe(MPI_COMBINER_HINDEXED)
                .integer(count)
                .integers(given_lengths(blocklengths, count))
                .addresses(given_displacements(displacements, count))
                .type(oldtype)
                .build();
}

void api::Type_create_indexed_block(Count count, int blocklength, const int* displacements,
                                    Datatype& oldtype, MPI_Datatype& newtype) {
  newtype = Recipe(MPI_COMBINER_INDEXED_BLOCK)
                .integer(count)
                .integer(given_length(blocklength))
                .integers(given_displacements(displacements, count))
                .type(oldtype)
                .build();
}

void api::Type_create_hindexed_block(Count count, int blocklength, const MPI_Aint* displacements,
                                     Datatype& oldtype, MPI_Datatype& newtype) {
  newtype = Recipe(MPI_COMBINER_HINDEXED_BLOCK)
                .integer(count)
                .integer(given_length(blocklength))
                .addresses(given_displacements(displacements, count))
                .type(oldtype)
                .build();
}

void api::Type_create_struct(Count count, const int* blocklengths, const MPI_Aint* displacements,
                             const MPI_Datatype* types, MPI_Datatype& newtype) {
  Recipe recipe(MPI_COMBINER_STRUCT);
  recipe.integer(count)
      .integers(given_lengths(blocklengths, count))
      .addresses(given_displacements(displacements, count));
  for (MPI_Datatype type : checked_array(types, count, "array_of_types"))
    recipe.type(resolve<Datatype>(type, "an entry of array_of_types"));
  newtype = recipe.build();
}

void api::Type_create_subarray(int ndims, const int* sizes, const int* subsizes, const int* starts,
                               int order, Datatype& oldtype, MPI_Datatype& newtype) {
  Recipe recipe(MPI_COMBINER_SUBARRAY);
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

void api::Type_create_darray(int size, int rank, int ndims, const int* gsizes, const int* distribs,
                             const int* dargs, const int* psizes, int order, Datatype& oldtype,
                             MPI_Datatype& newtype) {
  if (rank < 0 || rank >= size) raise(MPI_ERR_ARG, "rank is {}, but size is {}", rank, size);
  Recipe recipe(MPI_COMBINER_DARRAY);
  recipe.integer(size)
      .integer(rank)
      .integer(given_dimensions(ndims))
      .integers(given_array(gsizes, ndims, 1, "array_of_gsizes"))
      .integers(checked_array(distribs, ndims, "array_of_distribs"))
      .integers(checked_array(dargs, ndims, "array_of_dargs"))
      .integers(given_array(psizes, ndims, 1, "array_of_psizes"))
      .integer(given_order(order));
  int64_t grid = 1;
  for (int axis = 0; axis < ndims; ++axis) {
    check_distribution(axis, gsizes[axis], distribs[axis], dargs[axis], psizes[axis]);
    grid = std::min(grid * psizes[axis], int64_t{size} + 1);
  }
  if (grid != size) raise(MPI_ERR_ARG, "the product of array_of_psizes is not size, {}", size);
  newtype = recipe.type(oldtype).build();
}

void api::Type_create_resized(Datatype& oldtype, MPI_Aint lb, MPI_Aint extent,
                              MPI_Datatype& newtype) {
  newtype = Recipe(MPI_COMBINER_RESIZED).address(lb).address(extent).type(oldtype).build();
}

void api::Type_dup(Datatype& oldtype, MPI_Datatype& newtype) {
  Contents contents{.combiner = MPI_COMBINER_DUP};
  contents.types.emplace_back(oldtype);
  const auto duplicate = make_ref<Datatype>(oldtype, std::move(contents));
  newtype = MPI_DATATYPE_NULL;
  copy_attributes(oldtype, *duplicate);
  newtype = publish(duplicate);
}

void api::Type_commit(MPI_Datatype& datatype) { resolve<Datatype>(datatype, "datatype").commit(); }

void api::Type_free(MPI_Datatype& datatype) {
  const Ref<Datatype> type = resolve<Datatype>(datatype, "datatype");
  if (type->is_permanent())
    raise(MPI_ERR_TYPE, "datatype is {}, which is predefined and cannot be freed", describe(*type));
  type->attributes().delete_all(*type);
  retire<Datatype>(datatype, "datatype");
}

}  // namespace plumb::mpi
