#include "tests/mpi/coll/forms.hpp"
#include "tests/mpi/coll/integers.hpp"

namespace plumb::test {
namespace {

// Block `i` must come from block `origins[i]` of `sources[i]`.
void check_neighbours(MPI_Comm comm, const std::vector<int>& sources,
                      const std::vector<int>& origins, int out_degree) {
  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  const int in_degree = static_cast<int>(sources.size());
  const int most = std::max(in_degree, out_degree);
  for (const Form form : all_forms) {
    Integers out(Style::spaced, out_degree + 1);
    for (int block = 0; block <= out_degree; ++block) out[block] = 100 * rank + block;
    Integers in(form == Form::blocking ? Style::plain : Style::backward, in_degree);
    const std::vector<int> ones(most, 1);
    const std::vector<MPI_Datatype> out_types(most, out.type());
    const std::vector<MPI_Datatype> in_types(most, in.type());
    std::vector<int> places(most);
    std::vector<MPI_Aint> out_offsets(most);
    std::vector<MPI_Aint> in_offsets(most);
    for (int block = 0; block < most; ++block) {
      places[block] = block;
      out_offsets[block] = out.bytes(block);
      in_offsets[block] = in.bytes(block);
    }
    const auto expect_blocks = [&](int code, bool same_to_all) {
      EXPECT_OK(code);
      for (int block = 0; block < in_degree; ++block) {
        const int sent = 100 * sources[block] + (same_to_all ? 0 : origins[block]);
        EXPECT_EQ(std::exchange(in[block], Integers::unset),
                  sources[block] == MPI_PROC_NULL ? Integers::unset : sent)
            << "block " << block;
      }
    };
    expect_blocks(IN_FORM(form, Neighbor_allgather, neighbor_allgather, out.address(), 1,
                          out.type(), in.address(), 1, in.type(), comm),
                  true);
    expect_blocks(IN_FORM(form, Neighbor_allgatherv, neighbor_allgatherv, out.address(), 1,
                          out.type(), in.address(), ones.data(), places.data(), in.type(), comm),
                  true);
    expect_blocks(IN_FORM(form, Neighbor_alltoall, neighbor_alltoall, out.address(), 1, out.type(),
                          in.address(), 1, in.type(), comm),
                  false);
    expect_blocks(IN_FORM(form, Neighbor_alltoallv, neighbor_alltoallv, out.address(), ones.data(),
                          places.data(), out.type(), in.address(), ones.data(), places.data(),
                          in.type(), comm),
                  false);
    expect_blocks(IN_FORM(form, Neighbor_alltoallw, neighbor_alltoallw, out.address(), ones.data(),
                          out_offsets.data(), out_types.data(), in.address(), ones.data(),
                          in_offsets.data(), in_types.data(), comm),
                  false);
  }
  MPI_Comm_free(&comm);
}

TEST(SmallNeighbourhoods, OnAGridTellBelowFromAboveEvenWhenBothAreOneRank) {
  for (const int wraps : {0, 1}) {
    const int sizes[] = {1, world_size()};
    const int periodic[] = {1, wraps};
    MPI_Comm grid = MPI_COMM_NULL;
    MPI_Cart_create(MPI_COMM_WORLD, 2, sizes, periodic, 0, &grid);
    std::vector<int> sources(4);
    MPI_Cart_shift(grid, 0, 1, &sources[0], &sources[1]);
    MPI_Cart_shift(grid, 1, 1, &sources[2], &sources[3]);
    check_neighbours(grid, sources, {1, 0, 3, 2}, 4);
  }
}

TEST(SmallNeighbourhoods, MatchRepeatedEdgesInOrderAndAllowRanksWithNone) {
  // Rank 0 has two edges to the last rank, and the others have no edge.
  const int last = world_size() - 1;
  const std::vector<int> sources(world_rank() == last ? 2 : 0, 0);
  const std::vector<int> destinations(world_rank() == 0 ? 2 : 0, last);
  const int out_degree = static_cast<int>(destinations.size());
  MPI_Comm graph = MPI_COMM_NULL;
  MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, static_cast<int>(sources.size()), sources.data(),
                                 MPI_UNWEIGHTED, out_degree, destinations.data(), MPI_UNWEIGHTED,
                                 MPI_INFO_NULL, 0, &graph);
  check_neighbours(graph, sources, {0, 1}, out_degree);
}

TEST(SmallNeighbourhoods, FollowAGraphOfEveryRank) {
  std::vector<int> all(world_size());
  std::vector<int> ends;
  std::vector<int> edges;
  for (int rank = 0; rank < world_size(); ++rank) all[rank] = rank;
  for (int rank = 0; rank < world_size(); ++rank) {
    edges.insert(edges.end(), all.begin(), all.end());
    ends.push_back(static_cast<int>(edges.size()));
  }
  MPI_Comm graph = MPI_COMM_NULL;
  MPI_Graph_create(MPI_COMM_WORLD, world_size(), ends.data(), edges.data(), 0, &graph);
  check_neighbours(graph, all, std::vector<int>(world_size(), world_rank()), world_size());
}

}  // namespace
}  // namespace plumb::test
