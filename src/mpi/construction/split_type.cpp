#include <algorithm>

#include "device/core/text.hpp"
#include "device/platform/topology.hpp"
#include "src/mpi/construction/api.hpp"
#include "src/mpi/construction/construction.hpp"

namespace plumb::mpi {
namespace {

constexpr std::string_view resource_key = "mpi_hw_resource_type";

struct Level {
  int split_type;
  // Open MPI's name and hwloc's, in lower case.
  std::string_view name;
  std::string_view hwloc_name;
  // None for a node and what is larger.
  std::optional<HardwareLevel> hardware;
  // As MPI_Get_hw_resource_info gives it.
  std::string_view uri;
};

// The coarsest first.
constexpr Level levels[] = {
    {MPIX_COMM_TYPE_CLUSTER, "cluster"},
    {MPIX_COMM_TYPE_CU, "cu"},
    {MPI_COMM_TYPE_SHARED, "mpi_shared_memory"},
    {MPIX_COMM_TYPE_HOST, "host", "machine"},
    {MPIX_COMM_TYPE_BOARD, "board"},
    {MPIX_COMM_TYPE_SOCKET, "socket", "package", HardwareLevel::package, "hwloc://Package"},
    {MPIX_COMM_TYPE_NUMA, "numanode", "numa", HardwareLevel::numa_node, "hwloc://NUMANode"},
    {MPIX_COMM_TYPE_L3CACHE, "l3cache", "l3", HardwareLevel::l3_cache, "hwloc://L3Cache"},
    {MPIX_COMM_TYPE_L2CACHE, "l2cache", "l2", HardwareLevel::l2_cache, "hwloc://L2Cache"},
    {MPIX_COMM_TYPE_L1CACHE, "l1cache", "l1", HardwareLevel::l1_cache, "hwloc://L1Cache"},
    {MPIX_COMM_TYPE_CORE, "core", "core", HardwareLevel::core, "hwloc://Core"},
    {MPIX_COMM_TYPE_HWTHREAD, "hwthread", "pu", HardwareLevel::hardware_thread, "hwloc://PU"},
};
constexpr int level_count = std::size(levels), node_level = 2;
constexpr int no_level = -1, any_level = -2, own_level = -3, not_confined = -1;

// What a rank asks for, and which object of each level it is bound within.
struct Whereabouts {
  int level;
  std::array<int, level_count> objects;
};

int level_asked_for(int split_type, const Info* info) {
  if (split_type == MPI_COMM_TYPE_HW_UNGUIDED) return any_level;
  std::string name;
  if ((split_type == MPI_COMM_TYPE_HW_GUIDED || split_type == MPI_COMM_TYPE_RESOURCE_GUIDED) &&
      info)
    name = lower_case(info->get(resource_key).value_or(""));
  if (split_type == MPI_COMM_TYPE_RESOURCE_GUIDED && info && name.empty()) {
    const std::string set = lower_case(info->get("mpi_pset_name").value_or(""));
    if (set == "mpi://self") return own_level;
    name = set == "mpi://world" ? "cluster" : set == "mpix://shared" ? "mpi_shared_memory" : "";
  }
  if (name.starts_with("hwloc://")) name.erase(0, name.find("//") + 2);
  for (int index = 0; index < level_count; ++index) {
    const Level& level = levels[index];
    if (level.split_type == split_type ||
        (!name.empty() && (name == level.name || name == level.hwloc_name)))
      return index;
  }
  return no_level;
}

Whereabouts own_whereabouts(int level) {
  Whereabouts mine{level, {}};
  if (level == no_level || level == own_level || (level >= 0 && !levels[level].hardware))
    return mine;
  const plumb::Topology topology;
  for (int index = 0; index < level_count; ++index)
    if (levels[index].hardware)
      mine.objects[index] = topology.enclosing(*levels[index].hardware).value_or(not_confined);
  return mine;
}

class Neighbourhood {
 public:
  Neighbourhood(Comm& comm, const Whereabouts& mine)
      : geometry_(comm.geometry()), all_(gather_from_all(comm, mine)), mine_(mine) {}

  // The coarsest level at which the ranks that take part are not all together.
  int dividing_level() const {
    for (int level = node_level; level < level_count; ++level)
      for (int rank = 0; rank < geometry_.size(); ++rank)
        if (all_[rank].level == mine_.level && !together(rank, level)) return level;
    return no_level;
  }
  int lowest_rank_together(int level) const {
    int rank = 0;
    while (all_[rank].level != mine_.level || !together(rank, level)) ++rank;
    return rank;
  }

 private:
  bool together(int rank, int level) const {
    const Directory& directory = device().directory();
    return level < node_level ||
           (all_[rank].objects[level] == mine_.objects[level] &&
            directory.node_of(geometry_.members()[rank]) == directory.node_of(directory.self()));
  }

  const Geometry& geometry_;
  std::vector<Whereabouts> all_;
  Whereabouts mine_;
};

}  // namespace

void api::Comm_split_type(Comm& comm, int split_type, int key, Info* info, CommHandle& newcomm) {
  newcomm = MPI_COMM_NULL;
  const Whereabouts mine = own_whereabouts(level_asked_for(split_type, info));
  const Neighbourhood neighbourhood(comm, mine);
  const int level = mine.level == any_level ? neighbourhood.dividing_level() : mine.level;
  int colour = MPI_UNDEFINED;
  const bool is_object = level != own_level && level != no_level;
  if (is_object && mine.objects[level] != not_confined)
    colour = neighbourhood.lowest_rank_together(level);
  // Open MPI's own types give every rank a communicator.
  else if (level == own_level || (is_object && split_type == levels[level].split_type))
    colour = comm.geometry().rank();
  const Ref<Comm> child = split_comm(comm, colour, key);

  if (split_type != MPI_UNDEFINED && !Front::is_constant(split_type))
    raise(MPI_ERR_ARG, "split_type is {}, which is no type of split", split_type);
  if (!child) return;
  const Ref<Info> hints = info ? info->clone() : make_ref<Info>();
  if (mine.level == any_level) {
    hints->set(resource_key, levels[level].name);
    if (info && !info->is_predefined()) info->set(resource_key, levels[level].name);
  }
  child->set_hints(copy_hints(hints.get()));
  newcomm = publish(child);
}

void api::Get_hw_resource_info(InfoHandle& hw_info) {
  const Whereabouts mine = own_whereabouts(any_level);
  const Ref<Info> info = make_ref<Info>();
  for (int index = 0; index < level_count; ++index)
    if (!levels[index].uri.empty())
      info->set(levels[index].uri, mine.objects[index] != not_confined ? "true" : "false");
  hw_info = publish(info);
}

}  // namespace plumb::mpi
