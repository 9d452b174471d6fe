#include "device/platform/topology.hpp"

#include <hwloc.h>
#include <unistd.h>

#include <utility>

#include "device/core/error.hpp"

namespace plumb {
namespace {

hwloc_topology* start_without_plugins() {
  // hwloc's plugins are slow to load and leak. Network devices are found without them.
  constexpr const char* variable = "HWLOC_PLUGINS_PATH=";
  // Unlike setenv, a borrowed environment allocates nothing that outlives this call. It is static
  // because another thread's getenv may still be walking it.
  static char* borrowed[1024];
  size_t count = 0;
  borrowed[count++] = const_cast<char*>(variable);
  for (char** entry = environ; entry && *entry && count + 1 < std::size(borrowed); ++entry)
    borrowed[count++] = *entry;
  borrowed[count] = nullptr;

  char** const original = std::exchange(environ, borrowed);
  hwloc_topology_t topology = nullptr;
  const int result = hwloc_topology_init(&topology);
  environ = original;
  if (result != 0) fail_with_errno("cannot start hwloc");
  return topology;
}

hwloc_obj_type_t hwloc_type_of(HardwareLevel level) {
  constexpr hwloc_obj_type_t types[] = {HWLOC_OBJ_PU,      HWLOC_OBJ_CORE,    HWLOC_OBJ_L1CACHE,
                                        HWLOC_OBJ_L2CACHE, HWLOC_OBJ_L3CACHE, HWLOC_OBJ_PACKAGE,
                                        HWLOC_OBJ_NUMANODE};
  return types[static_cast<int>(level)];
}

Processors processors_inside(hwloc_obj_t object, Processors processors) {
  std::erase_if(processors, [&](int one) { return !hwloc_bitmap_isset(object->cpuset, one); });
  return processors;
}

}  // namespace

Topology::Topology(Contents contents) : topology_(start_without_plugins(), hwloc_topology_destroy) {
  // With the disallowed processors too, indices mean the same in every control group of the node.
  unsigned long flags = HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED;
#if HWLOC_API_VERSION >= 0x00020500
  flags |= HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING;
#endif
#if HWLOC_API_VERSION >= 0x00020800
  flags |= HWLOC_TOPOLOGY_FLAG_NO_DISTANCES | HWLOC_TOPOLOGY_FLAG_NO_MEMATTRS |
           HWLOC_TOPOLOGY_FLAG_NO_CPUKINDS;
#endif
  if (contents == with_devices)
    hwloc_topology_set_io_types_filter(topology_.get(), HWLOC_TYPE_FILTER_KEEP_ALL);
  hwloc_topology_set_flags(topology_.get(), flags);
  if (hwloc_topology_load(topology_.get()) != 0) fail_with_errno("cannot read the node's topology");
}

std::optional<int> Topology::enclosing(HardwareLevel level, const Processors& processors) const {
  hwloc_obj_t object = nullptr;
  while ((object = hwloc_get_next_obj_by_type(topology_.get(), hwloc_type_of(level), object)))
    if (processors_inside(object, processors) == processors) return object->logical_index;
  return std::nullopt;
}

std::vector<Processors> Topology::places(HardwareLevel level) const {
  const Processors allowed = allowed_processors();
  std::vector<Processors> places;
  hwloc_obj_t object = nullptr;
  while ((object = hwloc_get_next_obj_by_type(topology_.get(), hwloc_type_of(level), object)))
    if (Processors inside = processors_inside(object, allowed); !inside.empty())
      places.push_back(std::move(inside));
  return places;
}

// The depth of the lowest object that holds the device and the processors.
int Topology::nearness_of(const std::string& pci, const std::string& name) const {
  hwloc_topology* const topology = topology_.get();
  hwloc_obj_t device = hwloc_get_pcidev_by_busidstring(topology, pci.c_str());
  for (hwloc_obj_t next = nullptr; !device && (next = hwloc_get_next_osdev(topology, next));)
    if (next->name && next->name == name) device = next;
  if (!device) return 0;
  const Processors allowed = allowed_processors();
  hwloc_obj_t object = hwloc_get_non_io_ancestor_obj(topology, device);
  while (object->parent && processors_inside(object, allowed) != allowed) object = object->parent;
  return object->depth;
}

int Topology::domain_of(const Processors& processors) const {
  const int caches = hwloc_get_nbobjs_by_type(topology_.get(), HWLOC_OBJ_L3CACHE);
  const std::optional<int> cache =
      enclosing(caches > 0 ? HardwareLevel::l3_cache : HardwareLevel::package, processors);
  const std::optional<int> memory = enclosing(HardwareLevel::numa_node, processors);
  return (memory.value_or(-1) + 1) << 16 | (cache.value_or(-1) + 1);
}

}  // namespace plumb
