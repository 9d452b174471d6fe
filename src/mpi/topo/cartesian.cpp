#include "src/mpi/topo/api.hpp"
#include "src/mpi/topo/common.hpp"

namespace plumb::mpi {
namespace {

// Ranks are in row-major order.
class Cartesian final : public Topology {
 public:
  static constexpr int own_type = MPI_CART;
  static constexpr const char* description = "Cartesian";

  struct Axis {
    int length;
    bool periodic;
    int stride = 1;

    int coordinate_of(int rank) const { return rank / stride % length; }
    // -1 off the end of an axis that is not periodic.
    int wrap(int64_t coordinate) const {
      if (periodic) return static_cast<int>((coordinate % length + length) % length);
      return coordinate >= 0 && coordinate < length ? static_cast<int>(coordinate) : -1;
    }
    int shift(int rank, int64_t distance) const {
      const int from = coordinate_of(rank), to = wrap(from + distance);
      return to < 0 ? MPI_PROC_NULL : rank + (to - from) * stride;
    }
  };

  Cartesian(std::vector<Axis> axes, int rank) : axes_(std::move(axes)) {
    for (int axis = dimensions() - 1; axis > 0; --axis)
      axes_[axis - 1].stride = axes_[axis].stride * axes_[axis].length;
    neighbours_.reserve(2 * axes_.size());
    for (const Axis& axis : axes_)
      for (const int distance : {-1, 1}) neighbours_.push_back(axis.shift(rank, distance));
  }

  int type() const override { return own_type; }
  std::span<const int> sources() const override { return neighbours_; }
  std::span<const int> destinations() const override { return neighbours_; }
  int dimensions() const { return static_cast<int>(axes_.size()); }
  const Axis& operator[](int axis) const { return axes_[axis]; }

  // An output array with one entry for each axis.
  std::span<int> per_axis(int* into, int room, const char* argument) const {
    return checked_array(into, std::min(room, dimensions()), argument);
  }

 private:
  std::vector<Axis> axes_;
  std::vector<int> neighbours_;
};

int checked_grid_size(const Comm& comm, int ndims, const int* dims, const int* periods) {
  if (ndims < 0) raise(MPI_ERR_DIMS, "ndims is {}, which is negative", ndims);
  checked_array(periods, ndims, "periods");
  int64_t size = 1;
  for (const int length : checked_array(dims, ndims, "dims")) {
    if (length <= 0) raise(MPI_ERR_DIMS, "dims holds {}, which is not positive", length);
    size *= length;
    if (size > comm.size())
      raise(MPI_ERR_ARG, "dims asks for more than the communicator's {} ranks", comm.size());
  }
  return static_cast<int>(size);
}

CommHandle publish_grid(const Ref<Comm>& child, std::vector<Cartesian::Axis> axes) {
  if (child) child->set_topology(make_ref<Cartesian>(std::move(axes), child->rank()));
  return publish(child);
}

}  // namespace

namespace api {

void Topo_test(Comm& comm, int& status) {
  status = comm.topology() ? comm.topology()->type() : MPI_UNDEFINED;
}

void Cart_create(Comm& comm, int ndims, const int* dims, const int* periods, int,
                 CommHandle& comm_cart) {
  comm_cart = MPI_COMM_NULL;
  const Grant grant = begin_topology(comm);
  const int size = checked_grid_size(comm, ndims, dims, periods);
  std::vector<Cartesian::Axis> axes(ndims);
  for (int axis = 0; axis < ndims; ++axis) axes[axis] = {dims[axis], periods[axis] != 0};
  comm_cart = publish_grid(make_child(comm, grant, {size, 0}), std::move(axes));
}

// Every rank can work out its own slice, so this sends no message.
void Cart_sub(Comm& comm, const int* remain_dims, CommHandle& newcomm) {
  newcomm = MPI_COMM_NULL;
  const auto& grid = topology_of<Cartesian>(comm);
  const Grant grant = next_grant(comm);
  checked_array(remain_dims, grid.dimensions(), "remain_dims");
  std::vector<Cartesian::Axis> axes;
  std::vector<int> ranks{comm.rank()};
  for (int index = 0; index < grid.dimensions(); ++index) {
    if (!remain_dims[index]) continue;
    const Cartesian::Axis& axis = grid[index];
    axes.push_back({axis.length, axis.periodic});
    std::vector<int> spread;
    spread.reserve(ranks.size() * axis.length);
    for (const int rank : ranks)
      for (int coordinate = 0; coordinate < axis.length; ++coordinate)
        spread.push_back(rank + (coordinate - axis.coordinate_of(rank)) * axis.stride);
    ranks.swap(spread);
  }
  newcomm = publish_grid(make_child(comm, grant, RankMap(std::move(ranks))), std::move(axes));
}

void Cart_map(Comm& comm, int ndims, const int* dims, const int* periods, int& newrank) {
  comm.require_intra();
  newrank =
      comm.rank() < checked_grid_size(comm, ndims, dims, periods) ? comm.rank() : MPI_UNDEFINED;
}

void Cartdim_get(Comm& comm, int& ndims) { ndims = topology_of<Cartesian>(comm).dimensions(); }

void Cart_get(Comm& comm, int maxdims, int* dims, int* periods, int* coords) {
  const auto& grid = topology_of<Cartesian>(comm);
  grid.per_axis(periods, maxdims, "periods");
  for (int axis = 0; int& length : grid.per_axis(dims, maxdims, "dims")) {
    length = grid[axis].length;
    periods[axis] = grid[axis].periodic ? 1 : 0;
    ++axis;
  }
  Cart_coords(comm, comm.rank(), maxdims, coords);
}

void Cart_rank(Comm& comm, const int* coords, int& rank) {
  const auto& grid = topology_of<Cartesian>(comm);
  checked_array(coords, grid.dimensions(), "coords");
  int sum = 0;
  for (int axis = 0; axis < grid.dimensions(); ++axis) {
    const int coordinate = grid[axis].wrap(coords[axis]);
    if (coordinate < 0)
      raise(MPI_ERR_ARG, "coords[{}] is {}, but that dimension has length {} and is not periodic",
            axis, coords[axis], grid[axis].length);
    sum += coordinate * grid[axis].stride;
  }
  rank = sum;
}

void Cart_coords(Comm& comm, int rank, int maxdims, int* coords) {
  const auto& grid = topology_of<Cartesian>(comm);
  check_node(rank, comm.size(), "rank");
  for (int axis = 0; int& coordinate : grid.per_axis(coords, maxdims, "coords"))
    coordinate = grid[axis++].coordinate_of(rank);
}

void Cart_shift(Comm& comm, int direction, int disp, int& rank_source, int& rank_dest) {
  const auto& grid = topology_of<Cartesian>(comm);
  if (direction < 0 || direction >= grid.dimensions())
    raise(MPI_ERR_DIMS, "direction is {}, but the grid has {} dimensions", direction,
          grid.dimensions());
  rank_source = grid[direction].shift(comm.rank(), -int64_t{disp});
  rank_dest = grid[direction].shift(comm.rank(), disp);
}

}  // namespace api
}  // namespace plumb::mpi
