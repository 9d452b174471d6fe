#include "src/mpi/topo/api.hpp"
#include "src/mpi/topo/common.hpp"

namespace plumb::mpi {
namespace {

struct Graph final : Topology {
  static constexpr int own_type = MPI_GRAPH;
  static constexpr const char* description = "graph";

  Graph(std::span<const int> all_ends, std::vector<int> all_edges, int own_rank)
      : ends(all_ends.begin(), all_ends.end()), edges(std::move(all_edges)), rank(own_rank) {}

  int type() const override { return own_type; }
  std::span<const int> sources() const override { return neighbours(rank); }
  std::span<const int> destinations() const override { return neighbours(rank); }
  std::span<const int> neighbours(int node) const {
    check_node(node, static_cast<int>(ends.size()), "rank");
    return std::span(edges).first(ends[node]).subspan(node == 0 ? 0 : ends[node - 1]);
  }

  // Where each node's edges end.
  std::vector<int> ends;
  std::vector<int> edges;
  int rank;
};

// Returns the edges.
std::vector<int> check_graph(const Front& front, const Comm& comm, int nnodes, const int* index,
                             const int* edges) {
  if (nnodes > comm.size())
    raise(MPI_ERR_ARG, "nnodes is {}, but the communicator has {} ranks", nnodes, comm.size());
  int count = 0;
  for (const int end : checked_array(index, nnodes, "index")) {
    if (end < count) raise(MPI_ERR_ARG, "index falls from {} to {}", count, end);
    count = end;
  }
  return given_nodes(front, edges, count, nnodes, "edges");
}

}  // namespace

namespace api {

void Graph_create(const Front& front, Comm& comm, int nnodes, const int* index, const int* edges,
                  int, CommHandle& comm_graph) {
  comm_graph = MPI_COMM_NULL;
  const Grant grant = begin_topology(comm);
  const std::vector<int> all_edges = check_graph(front, comm, nnodes, index, edges);
  const Ref<Comm> child = make_child(comm, grant, {nnodes, 0});
  if (child)
    child->set_topology(make_ref<Graph>(std::span(index, nnodes), all_edges, child->rank()));
  comm_graph = publish(child);
}

void Graph_map(const Front& front, Comm& comm, int nnodes, const int* index, const int* edges,
               int& newrank) {
  comm.require_intra();
  check_graph(front, comm, nnodes, index, edges);
  newrank = comm.rank() < nnodes ? comm.rank() : MPI_UNDEFINED;
}

void Graphdims_get(Comm& comm, int& nnodes, int& nedges) {
  const auto& graph = topology_of<Graph>(comm);
  nnodes = static_cast<int>(graph.ends.size());
  nedges = static_cast<int>(graph.edges.size());
}

void Graph_get(const Front& front, Comm& comm, int maxindex, int maxedges, int* index, int* edges) {
  const auto& graph = topology_of<Graph>(comm);
  copy_out(front, graph.ends, index, maxindex, "index");
  copy_out(front, graph.edges, edges, maxedges, "edges");
}

void Graph_neighbors_count(Comm& comm, int rank, int& nneighbors) {
  nneighbors = static_cast<int>(topology_of<Graph>(comm).neighbours(rank).size());
}

void Graph_neighbors(const Front& front, Comm& comm, int rank, int maxneighbors, int* neighbors) {
  copy_out(front, topology_of<Graph>(comm).neighbours(rank), neighbors, maxneighbors, "neighbors");
}

}  // namespace api
}  // namespace plumb::mpi
