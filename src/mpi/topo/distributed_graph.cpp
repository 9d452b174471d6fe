#include "src/mpi/topo/api.hpp"
#include "src/mpi/topo/common.hpp"

namespace plumb::mpi {
namespace {

struct DistributedGraph final : Topology {
  static constexpr int own_type = MPI_DIST_GRAPH;
  static constexpr const char* description = "distributed graph";

  struct Edges {
    std::vector<int> ranks;
    std::vector<int> weights;
  };

  int type() const override { return own_type; }
  std::span<const int> sources() const override { return in.ranks; }
  std::span<const int> destinations() const override { return out.ranks; }

  Edges in;
  Edges out;
  bool weighted = true;
};

DistributedGraph::Edges checked_edges(const Front& front, const Comm& comm, int64_t count,
                                      const int* ranks, const int* weights, const char* argument) {
  const std::vector<int> nodes = given_nodes(front, ranks, count, comm.size(), argument);
  if (Front::is(weights, front.unweighted) || count == 0) return {nodes, std::vector(count, 1)};
  if (!weights || Front::is(weights, front.weights_empty))
    raise(MPI_ERR_ARG, "{} has {} entries, but no weights are given for them", argument, count);
  for (const int weight : std::span(weights, count))
    if (weight < 0) raise(MPI_ERR_ARG, "a weight is {}, which is negative", weight);
  return {nodes, {weights, weights + count}};
}

// One end of an edge, on its way to the rank at that end.
struct EdgeEnd {
  int owner;
  int other;
  int weight;
  int outgoing;
};

std::vector<EdgeEnd> checked_ends(const Front& front, const Comm& comm, int n, const int* sources,
                                  const int* degrees, const int* destinations, const int* weights) {
  for (const int source : checked_array(sources, n, "sources"))
    check_node(source, comm.size(), "sources");
  int64_t count = 0;
  for (const int degree : checked_array(degrees, n, "degrees")) {
    if (degree < 0) raise(MPI_ERR_ARG, "degrees holds {}, which is negative", degree);
    count += degree;
  }
  const DistributedGraph::Edges edges =
      checked_edges(front, comm, count, destinations, weights, "destinations");
  std::vector<EdgeEnd> ends;
  for (int node = 0, edge = 0; node < n; ++node) {
    for (const int end = edge + degrees[node]; edge < end; ++edge) {
      const int destination = edges.ranks[edge];
      ends.push_back({sources[node], destination, edges.weights[edge], 1});
      if (destination != MPI_PROC_NULL)
        ends.push_back({destination, sources[node], edges.weights[edge], 0});
    }
  }
  return ends;
}

// Brings each end to its owner in ceil(log2 p) rounds, one for each bit of the distance to go. No
// rank holds anything in proportion to the size of the communicator.
Task route_ends(Team team, std::vector<EdgeEnd>& ends) {
  for (int64_t step = 1; step < team.size(); step *= 2) {
    const auto stays = [&](const EdgeEnd& end) {
      return ((int64_t{end.owner} - team.rank() + team.size()) % team.size() & step) == 0;
    };
    const std::vector<EdgeEnd> leaving(std::stable_partition(ends.begin(), ends.end(), stays),
                                       ends.end());
    const size_t kept = ends.size() - leaving.size(), sent = leaving.size();
    const int to = team.ahead(static_cast<int>(step)), from = team.behind(static_cast<int>(step));
    size_t arriving = 0;
    co_await team.exchange(to, Buffer::of(sent), from, Buffer::of(arriving));
    ends.resize(kept + arriving);
    const Buffer out(leaving.data(), sent * sizeof(EdgeEnd));
    const Buffer in(ends.data() + kept, arriving * sizeof(EdgeEnd));
    co_await team.exchange(to, out, from, in);
  }
}

CommHandle publish_graph(Comm& parent, const Grant& grant, Ref<const Topology> graph,
                         const Info* info) {
  const Ref<Comm> child = make_child(parent, grant, {parent.size(), 0});
  child->set_topology(std::move(graph));
  child->set_hints(copy_hints(info));
  return publish(child);
}

void copy_weights(const Front& front, const DistributedGraph::Edges& edges, int* into, int room,
                  const char* argument) {
  if (!Front::is(into, front.unweighted) && !Front::is(into, front.weights_empty))
    copy_out(front, edges.weights, into, room, argument);
}

}  // namespace

namespace api {

void Dist_graph_create_adjacent(const Front& front, Comm& comm, int indegree, const int* sources,
                                const int* sourceweights, int outdegree, const int* destinations,
                                const int* destweights, Info* info, int,
                                CommHandle& comm_dist_graph) {
  comm_dist_graph = MPI_COMM_NULL;
  const Grant grant = begin_topology(comm);
  const Ref<DistributedGraph> graph = make_ref<DistributedGraph>();
  graph->in = checked_edges(front, comm, indegree, sources, sourceweights, "sources");
  graph->out = checked_edges(front, comm, outdegree, destinations, destweights, "destinations");
  graph->weighted =
      !Front::is(sourceweights, front.unweighted) || !Front::is(destweights, front.unweighted);
  comm_dist_graph = publish_graph(comm, grant, graph, info);
}

void Dist_graph_create(const Front& front, Comm& comm, int n, const int* sources,
                       const int* degrees, const int* destinations, const int* weights, Info* info,
                       int, CommHandle& comm_dist_graph) {
  comm_dist_graph = MPI_COMM_NULL;
  const Grant grant = begin_topology(comm);
  Operation operation(comm.geometry(), Operation::internal);
  std::vector<EdgeEnd> ends;
  try {
    ends = checked_ends(front, comm, n, sources, degrees, destinations, weights);
  } catch (...) {
    // The other ranks' edges pass through this one.
    run_blocking(route_ends(Team(operation), ends));
    throw;
  }
  run_blocking(route_ends(Team(operation), ends));

  const Ref<DistributedGraph> graph = make_ref<DistributedGraph>();
  graph->weighted = !Front::is(weights, front.unweighted);
  for (const EdgeEnd& end : ends) {
    DistributedGraph::Edges& edges = end.outgoing ? graph->out : graph->in;
    edges.ranks.push_back(end.other);
    edges.weights.push_back(end.weight);
  }
  comm_dist_graph = publish_graph(comm, grant, graph, info);
}

void Dist_graph_neighbors_count(Comm& comm, int& indegree, int& outdegree, int& weighted) {
  const auto& graph = topology_of<DistributedGraph>(comm);
  indegree = static_cast<int>(graph.in.ranks.size());
  outdegree = static_cast<int>(graph.out.ranks.size());
  weighted = graph.weighted ? 1 : 0;
}

void Dist_graph_neighbors(const Front& front, Comm& comm, int maxindegree, int* sources,
                          int* sourceweights, int maxoutdegree, int* destinations,
                          int* destweights) {
  const auto& graph = topology_of<DistributedGraph>(comm);
  copy_out(front, graph.in.ranks, sources, maxindegree, "sources");
  copy_out(front, graph.out.ranks, destinations, maxoutdegree, "destinations");
  if (!graph.weighted) return;
  copy_weights(front, graph.in, sourceweights, maxindegree, "sourceweights");
  copy_weights(front, graph.out, destweights, maxoutdegree, "destweights");
}

}  // namespace api
}  // namespace plumb::mpi
