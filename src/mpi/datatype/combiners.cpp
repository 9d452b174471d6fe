#include "src/mpi/datatype/combiners.hpp"

namespace plumb::mpi {
namespace {

// `block(index)` gives each of `count` parts.
template <class Block>
TypeMap joined(int count, Block block) {
  TypeMapList list;
  for (int index = 0; index < count; ++index) list.append(block(index));
  return std::move(list).finish().padded();
}

// Blocks of one type. Consecutive ones of one length share their tree.
template <class Length, class Displacement>
TypeMap indexed_map(int count, const TypeMap& old, Length length, Displacement displacement) {
  TypeMap block;
  int block_length = 0;
  return joined(count, [&](int index) {
    if (length(index) != block_length) {
      block_length = length(index);
      block = old.repeated(block_length);
    }
    return block.shifted(displacement(index));
  });
}

// The dimension that is `step` places from the one whose index varies fastest.
int dimension_at(int step, int dimensions, int order) {
  return order == MPI_ORDER_C ? dimensions - 1 - step : step;
}

TypeMap subarray_map(const int* integers, TypeMap map) {
  const int dimensions = integers[0];
  const int* sizes = integers + 1;
  const int* subsizes = sizes + dimensions;
  const int* starts = subsizes + dimensions;
  const int order = starts[dimensions];
  for (int step = 0; step < dimensions; ++step) {
    const int axis = dimension_at(step, dimensions, order);
    const int64_t unit = map.extent();
    map = map.repeated(subsizes[axis])
              .shifted(checked_product(starts[axis], unit))
              .resized(0, checked_product(sizes[axis], unit));
  }
  return map;
}

// What one of `processes` gets when `size` elements are dealt out in blocks.
TypeMap cyclic_share(const TypeMap& element, int64_t size, int64_t block, int64_t processes,
                     int64_t coordinate) {
  const int64_t unit = element.extent();
  const int64_t whole_extent = checked_product(size, unit);
  const int64_t first = coordinate * block;
  const int64_t period = processes * block;
  const int64_t whole_blocks = first + block <= size ? (size - first - block) / period + 1 : 0;
  const int64_t rest = first + whole_blocks * period;
  TypeMapList share;
  if (whole_blocks != 0)
    share.append(element.repeated(block)
                     .repeated(whole_blocks, whole_blocks > 1 ? period * unit : 0)
                     .shifted(first * unit));
  if (rest < size) share.append(element.repeated(size - rest).shifted(rest * unit));
  return std::move(share).finish().resized(0, whole_extent);
}

TypeMap darray_map(const int* integers, TypeMap map) {
  const int dimensions = integers[2];
  const int* sizes = integers + 3;
  const int* distributions = sizes + dimensions;
  const int* blocks = distributions + dimensions;
  const int* processes = blocks + dimensions;
  const int order = processes[dimensions];

  // The process grid is in row-major order, whatever the array's is.
  std::vector<int> coordinates(dimensions);
  for (int axis = dimensions - 1, rank = integers[1]; axis >= 0; --axis) {
    coordinates[axis] = rank % processes[axis];
    rank /= processes[axis];
  }
  for (int step = 0; step < dimensions; ++step) {
    const int axis = dimension_at(step, dimensions, order);
    int block = blocks[axis];
    if (distributions[axis] == MPI_DISTRIBUTE_NONE)
      block = sizes[axis];
    else if (block == MPI_DISTRIBUTE_DFLT_DARG)
      block =
          distributions[axis] == MPI_DISTRIBUTE_BLOCK ? (sizes[axis] - 1) / processes[axis] + 1 : 1;
    map = cyclic_share(map, sizes[axis], block, processes[axis], coordinates[axis]);
  }
  return map;
}

}  // namespace

TypeMap combine(const Contents& contents, std::span<const TypeMap> maps) {
  const int* integers = contents.integers.data();
  const MPI_Aint* addresses = contents.addresses.data();
  const int count = contents.integers.empty() ? 0 : integers[0];
  const auto own_length = [&](int index) { return integers[1 + index]; };
  const auto common_length = [&](int) { return integers[1]; };
  const auto in_bytes = [&](int index) { return addresses[index]; };
  const auto in_extents = [&](const int* displacements) {
    return [displacements, unit = maps[0].extent()](int index) {
      return checked_product(displacements[index], unit);
    };
  };

  switch (contents.combiner) {
    case MPI_COMBINER_CONTIGUOUS: return maps[0].repeated(count).padded();
    case MPI_COMBINER_VECTOR: {
      const int64_t stride = count > 1 ? checked_product(integers[2], maps[0].extent()) : 0;
      return maps[0].repeated(integers[1]).repeated(count, stride).padded();
    }
    case MPI_COMBINER_HVECTOR:
      return maps[0].repeated(integers[1]).repeated(count, addresses[0]).padded();
    case MPI_COMBINER_INDEXED:
      return indexed_map(count, maps[0], own_length, in_extents(integers + 1 + count));
    case MPI_COMBINER_HINDEXED: return indexed_map(count, maps[0], own_length, in_bytes);
    case MPI_COMBINER_INDEXED_BLOCK:
      return indexed_map(count, maps[0], common_length, in_extents(integers + 2));
    case MPI_COMBINER_HINDEXED_BLOCK: return indexed_map(count, maps[0], common_length, in_bytes);
    case MPI_COMBINER_STRUCT:
      return joined(count, [&](int index) {
        return maps[index].repeated(own_length(index)).shifted(addresses[index]);
      });
    case MPI_COMBINER_SUBARRAY: return subarray_map(integers, maps[0]);
    case MPI_COMBINER_DARRAY: return darray_map(integers, maps[0]);
    case MPI_COMBINER_RESIZED: return maps[0].resized(addresses[0], addresses[1]);
    case MPI_COMBINER_DUP: return maps[0];
    default: raise(MPI_ERR_INTERN, "combiner {} builds on no other type", contents.combiner);
  }
}

}  // namespace plumb::mpi
