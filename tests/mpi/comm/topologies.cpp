#include <algorithm>

#include "tests/mpi/comm/helpers.hpp"

namespace plumb::test {
namespace {

Ranks dimensions_for(int nodes, Ranks lengths) {
  EXPECT_OK(MPI_Dims_create(nodes, static_cast<int>(lengths.size()), lengths.data()));
  return lengths;
}

// By trying every descending list of factors that could end one that begins with `first`.
int least_spread(int nodes, int count, int largest, int first) {
  if (count == 0) return nodes == 1 ? first - largest : INT32_MAX;
  int least = INT32_MAX;
  for (int factor = 1; factor <= largest; ++factor)
    if (nodes % factor == 0)
      least =
          std::min(least, least_spread(nodes / factor, count - 1, factor, first ? first : factor));
  return least;
}

TEST(Dims, AreAsCloseToEachOtherAsPossible) {
  for (int nodes = 1 + world_rank(); nodes <= (under_valgrind() ? 40 : 400);
       nodes += world_size()) {
    for (int count = 1; count <= 5; ++count) {
      const Ranks lengths = dimensions_for(nodes, Ranks(count));
      int product = 1;
      for (const int length : lengths) product *= length;
      ASSERT_EQ(product, nodes);
      ASSERT_TRUE(std::is_sorted(lengths.rbegin(), lengths.rend()));
      ASSERT_EQ(lengths.front() - lengths.back(), least_spread(nodes, count, nodes, 0)) << nodes;
    }
  }
}

TEST(Dims, KeepWhatIsSetAndCopeWithExtremes) {
  EXPECT_EQ(dimensions_for(6, {0, 3, 0}), (Ranks{2, 3, 1}));
  EXPECT_EQ(dimensions_for(INT32_MAX, {0, 0}), (Ranks{INT32_MAX, 1}));
  EXPECT_EQ(dimensions_for(2095133040, Ranks(1000)).front(), 19);
  EXPECT_EQ(dimensions_for(1, {}), Ranks{});
  int lengths[] = {0, 3};
  EXPECT_CLASS(MPI_Dims_create(7, 2, lengths), MPI_ERR_DIMS);
}

TEST(Cartesian, IsRowMajorAndWrapsOnlyPeriodicDimensions) {
  const int rows = std::min(2, world_size()), columns = world_size() / rows;
  const Ranks lengths{rows, columns}, periodic{0, 1};
  OwnedComm made, grid, column, point;
  int mapped = 0;
  EXPECT_OK(MPI_Cart_map(MPI_COMM_WORLD, 2, lengths.data(), periodic.data(), &mapped));
  EXPECT_OK(MPI_Cart_create(MPI_COMM_WORLD, 2, lengths.data(), periodic.data(), 1, &made));
  EXPECT_EQ(made == MPI_COMM_NULL, world_rank() >= rows * columns);
  EXPECT_EQ(made == MPI_COMM_NULL, mapped == MPI_UNDEFINED);
  if (made == MPI_COMM_NULL) return;
  MPI_Comm_dup(made, &grid);
  EXPECT_EQ(ask(MPI_Topo_test, grid), MPI_CART);
  EXPECT_EQ(ask(MPI_Cartdim_get, grid), 2);

  const int me = world_rank(), row = me / columns, place = me % columns;
  Ranks got(6);
  EXPECT_OK(MPI_Cart_get(grid, 2, &got[0], &got[2], &got[4]));
  EXPECT_EQ(got, (Ranks{rows, columns, 0, 1, row, place}));
  EXPECT_OK(MPI_Cart_coords(grid, rows * columns - 1, 2, &got[0]));
  EXPECT_OK(MPI_Cart_shift(grid, 0, 1, &got[2], &got[3]));
  EXPECT_OK(MPI_Cart_shift(grid, 1, -3 * columns, &got[4], &got[5]));
  EXPECT_EQ(got, (Ranks{rows - 1, columns - 1, row > 0 ? place : MPI_PROC_NULL,
                        row + 1 < rows ? me + columns : MPI_PROC_NULL, me, me}));
  const int wrapped[] = {0, -1}, outside[] = {rows, 0};
  EXPECT_OK(MPI_Cart_rank(grid, wrapped, &mapped));
  EXPECT_EQ(mapped, columns - 1);
  EXPECT_CLASS(MPI_Cart_rank(grid, outside, &mapped), MPI_ERR_ARG);

  const int first_only[] = {1, 0}, neither[] = {0, 0};
  EXPECT_OK(MPI_Cart_sub(grid, first_only, &column));
  EXPECT_EQ(roll_call(column), counting(rows, place, columns));
  EXPECT_OK(MPI_Cart_sub(grid, neither, &point));
  EXPECT_EQ(roll_call(point), Ranks{me});
  EXPECT_EQ(ask(MPI_Cartdim_get, point), 0);
}

TEST(Cartesian, BadGridsAreRefused) {
  const int huge[] = {65536, 65536}, empty[] = {0, 0};
  MPI_Comm comm;
  int count = 0;
  EXPECT_CLASS(MPI_Cart_create(MPI_COMM_WORLD, 2, huge, empty, 0, &comm), MPI_ERR_ARG);
  EXPECT_CLASS(MPI_Cart_create(MPI_COMM_WORLD, 2, empty, empty, 0, &comm), MPI_ERR_DIMS);
  EXPECT_CLASS(MPI_Cartdim_get(MPI_COMM_WORLD, &count), MPI_ERR_TOPOLOGY);
  EXPECT_EQ(ask(MPI_Topo_test, MPI_COMM_WORLD), MPI_UNDEFINED);
}

TEST(Graph, KeepsRepeatedEdgesAndLoopsInOrder) {
  const int nodes = world_size();
  const Ranks index = counting(nodes, 3, 3);
  Ranks edges;
  for (const int node : everyone()) edges.insert(edges.end(), {(node + 1) % nodes, node, node});
  OwnedComm graph;
  Ranks got(3), got_index(nodes), got_edges(edges.size());
  EXPECT_OK(MPI_Graph_create(MPI_COMM_WORLD, nodes, index.data(), edges.data(), 0, &graph));
  EXPECT_OK(MPI_Graphdims_get(graph, &got[0], &got[1]));
  EXPECT_OK(MPI_Graph_map(MPI_COMM_WORLD, nodes, index.data(), edges.data(), &got[2]));
  EXPECT_EQ(got, (Ranks{nodes, 3 * nodes, world_rank()}));
  EXPECT_OK(MPI_Graph_get(graph, nodes, 3 * nodes, got_index.data(), got_edges.data()));
  EXPECT_EQ(got_index, index);
  EXPECT_EQ(got_edges, edges);
  EXPECT_OK(MPI_Graph_neighbors(graph, nodes - 1, 2, &got[0]));
  EXPECT_OK(MPI_Graph_neighbors_count(graph, 0, &got[2]));
  EXPECT_EQ(got, (Ranks{0, nodes - 1, 3}));
  EXPECT_CLASS(MPI_Graph_neighbors_count(graph, nodes, &got[0]), MPI_ERR_RANK);
}

TEST(Graph, AnEdgeMayLeadToTheNullProcess) {
  const int index[] = {2}, edges[] = {MPI_PROC_NULL, 0}, mine = 7;
  OwnedComm graph;
  EXPECT_OK(MPI_Graph_create(MPI_COMM_SELF, 1, index, edges, 0, &graph));
  Ranks got{-1, -1};
  EXPECT_OK(MPI_Neighbor_allgather(&mine, 1, MPI_INT, got.data(), 1, MPI_INT, graph));
  EXPECT_EQ(got, (Ranks{-1, mine}));
}

TEST(DistributedGraph, EdgesGivenByAnyRankReachBothTheirEnds) {
  // Each rank speaks for the next, which points at all ranks. The weight names the edge.
  const int size = world_size(), source = (world_rank() + 1) % size;
  OwnedComm graph;
  EXPECT_OK(MPI_Dist_graph_create(MPI_COMM_WORLD, 1, &source, &size, everyone().data(),
                                  counting(size, 100 * source).data(), MPI_INFO_NULL, 0, &graph));
  Ranks counts(3), from(size), from_weights(size), to(size), to_weights(size);
  EXPECT_OK(MPI_Dist_graph_neighbors_count(graph, &counts[0], &counts[1], &counts[2]));
  EXPECT_EQ(counts, (Ranks{size, size, 1}));
  EXPECT_OK(MPI_Dist_graph_neighbors(graph, size, from.data(), from_weights.data(), size, to.data(),
                                     to_weights.data()));
  EXPECT_EQ(to, everyone());
  EXPECT_EQ(to_weights, counting(size, 100 * world_rank()));
  for (int edge = 0; edge < size; ++edge)
    EXPECT_EQ(from_weights[edge], 100 * from[edge] + world_rank());
  std::sort(from.begin(), from.end());
  EXPECT_EQ(from, everyone());
}

TEST(DistributedGraph, AdjacentListsComeBackAsGiven) {
  const int size = world_size();
  const Ranks in = reversed(everyone()), out = everyone();
  OwnedComm graph;
  EXPECT_OK(MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, size, in.data(), MPI_UNWEIGHTED, size,
                                           out.data(), MPI_UNWEIGHTED, MPI_INFO_NULL, 0, &graph));
  Ranks counts(3), from(size), to(size);
  MPI_Dist_graph_neighbors_count(graph, &counts[0], &counts[1], &counts[2]);
  EXPECT_EQ(counts, (Ranks{size, size, 0}));
  EXPECT_OK(MPI_Dist_graph_neighbors(graph, size, from.data(), MPI_UNWEIGHTED, size, to.data(),
                                     MPI_UNWEIGHTED));
  EXPECT_EQ(from, in);
  EXPECT_EQ(to, out);
}

TEST(DistributedGraph, OneRanksBadEdgeHoldsNobodyUp) {
  const int bad = -7, one = 1;
  OwnedComm graph;
  const int code = MPI_Dist_graph_create(MPI_COMM_WORLD, world_rank() == 0 ? 1 : 0, &bad, &one,
                                         &bad, &one, MPI_INFO_NULL, 0, &graph);
  EXPECT_CLASS(code, world_rank() == 0 ? MPI_ERR_RANK : MPI_SUCCESS);
}

}  // namespace
}  // namespace plumb::test
