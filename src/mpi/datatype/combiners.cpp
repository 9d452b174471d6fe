#include "src/mpi/datatype/combiners.hpp"

namespace plumb::mpi {
namespace {

// `block(index)` gives each of `count` parts.
template <class Block>
TypeMap joined(int64_t count, Block block) {
  TypeMapList list;
  for (int64_t index = 0; index < count; ++index) list.append(block(index));
  return std::move(list).finish().padded();
}

// Blocks of one type. Consecutive ones of one length share their tree.
template <class Length, class Displacement>
TypeMap indexed_map(int64_t count, const TypeMap& old, Length length, Displacement displacement) {
  TypeMap block;
  int64_t block_length = 0;
  return joined(count, [&](int64_t index) {
    if (length(index) != block_length) {
      block_length = length(index);
      block = old.repeated(block_length);
    }
    return block.shifted(displacement(index));
  });
}

// The dimension that is `step` places from the one whose index varies fastest.
int64_t dimension_at(int64_t step, int64_t dimensions, int64_t order) {
  return order == MPI_ORDER_C ? dimensions - 1 - step : step;
}

TypeMap subarray_map(const int64_t* integers, TypeMap map) {
  const int64_t dimensions = integers[0];
  const int64_t* sizes = integers + 1;
  const int64_t* subsizes = sizes + dimensions;
  const int64_t* starts = subsizes + dimensions;
  const int64_t order = starts[dimensions];
  for (int64_t step = 0; step < dimensions; ++step) {
    const int64_t axis = dimension_at(step, dimensions, order);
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
  const int64_t first = checked_product(coordinate, block);
  const int64_t period = checked_product(processes, block);
  const int64_t whole_blocks = block <= size - first ? (size - first - block) / period + 1 : 0;
  const int64_t rest = checked_sum(first, checked_product(whole_blocks, period));
  TypeMapList share;
  if (whole_blocks != 0)
    share.append(element.repeated(block)
                     .repeated(whole_blocks, whole_blocks > 1 ? period * unit : 0)
                     .shifted(first * unit));
  if (rest < size) share.append(element.repeated(size - rest).shifted(rest * unit));
  return std::move(share).finish().resized(0, whole_extent);
}

TypeMap darray_map(const int64_t* integers, TypeMap map) {
  const int64_t dimensions = integers[2];
  const int64_t* sizes = integers + 3;
  const int64_t* distributions = sizes + dimensions;
  const int64_t* blocks = distributions + dimensions;
  const int64_t* processes = blocks + dimensions;
  const int64_t order = processes[dimensions];

  // The process grid is in row-major order, whatever the array's is.
  std::vector<int64_t> coordinates(dimensions);
  for (int64_t axis = dimensions - 1, rank = integers[1]; axis >= 0; --axis) {
    coordinates[axis] = rank % processes[axis];
    rank /= processes[axis];
  }
  for (int64_t step = 0; step < dimensions; ++step) {
    const int64_t axis = dimension_at(step, dimensions, order);
    int64_t block = blocks[axis];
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
  const int64_t* integers = contents.integers.data();
  const int64_t* addresses = contents.addresses.data();
  const int64_t count = contents.integers.empty() ? 0 : integers[0];
  const auto own_length = [&](int64_t index) { return integers[1 + index]; };
  const auto common_length = [&](int64_t) { return integers[1]; };
  const auto in_bytes = [&](int64_t index) { return addresses[index]; };
  const auto in_extents = [&](const int64_t* displacements) {
    return [displacements, unit = maps[0].extent()](int64_t index) {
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
      return joined(count, [&](int64_t index) {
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
