#include "src/mpi/topo/api.hpp"
#include "src/mpi/topo/common.hpp"

namespace plumb::mpi {
namespace {

struct Graph final : Topology {
  static constexpr int own_type = MPI_GRAPH;
  static constexpr const char* description = "graph";

  Graph(std::span<const int> all_ends, const int* all_edges, int own_rank)
      : ends(all_ends.begin(), all_ends.end()),
        edges(all_edges, all_edges + ends.back()),
        rank(own_rank) {}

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

void check_graph(const Comm& comm, int nnodes, const int* index, const int* edges) {
  if (nnodes > comm.size())
    raise(MPI_ERR_ARG, "nnodes is {}, but the communicator has {} ranks", nnodes, comm.size());
  int count = 0;
  for (const int end : checked_array(index, nnodes, "index")) {
    if (end < count) raise(MPI_ERR_ARG, "index falls from {} to {}", count, end);
    count = end;
  }
  for (const int node : checked_array(edges, count, "edges"))
    if (node != MPI_PROC_NULL) check_node(node, nnodes, "edges");
}

}  // namespace

namespace api {

void Graph_create(Comm& comm, int nnodes, const int* index, const int* edges, int,
                  MPI_Comm& comm_graph) {
  comm_graph = MPI_COMM_NULL;
  const Grant grant = begin_topology(comm);
  check_graph(comm, nnodes, index, edges);
  const Ref<Comm> child = make_child(comm, grant, {nnodes, 0});
  if (child) child->set_topology(make_ref<Graph>(std::span(index, nnodes), edges, child->rank()));
  comm_graph = publish(child);
}

void Graph_map(Comm& comm, int nnodes, const int* index, const int* edges, int& newrank) {
  comm.require_intra();
  check_graph(comm, nnodes, index, edges);
  newrank = comm.rank() < nnodes ? comm.rank() : MPI_UNDEFINED;
}

void Graphdims_get(Comm& comm, int& nnodes, int& nedges) {
  const auto& graph = topology_of<Graph>(comm);
  nnodes = static_cast<int>(graph.ends.size());
  nedges = static_cast<int>(graph.edges.size());
}

void Graph_get(Comm& comm, int maxindex, int maxedges, int* index, int* edges) {
  const auto& graph = topology_of<Graph>(comm);
  copy_out(graph.ends, index, maxindex, "index");
  copy_out(graph.edges, edges, maxedges, "edges");
}

void Graph_neighbors_count(Comm& comm, int rank, int& nneighbors) {
  nneighbors = static_cast<int>(topology_of<Graph>(comm).neighbours(rank).size());
}

void Graph_neighbors(Comm& comm, int rank, int maxneighbors, int* neighbors) {
  copy_out(topology_of<Graph>(comm).neighbours(rank), neighbors, maxneighbors, "neighbors");
}

}  // namespace api
}  // namespace plumb::mpi
