#include <algorithm>

#include "device/data/kernels.hpp"
#include "src/mpi/construction/api.hpp"
#include "src/mpi/construction/construction.hpp"

namespace plumb::mpi {
namespace {

int size_of_first_side(const Sides& sides) {
  return std::max(sides.local_ranks.offset(), sides.remote_ranks.offset());
}

// Collective. Each side's rank 0 speaks for it.
bool only_first_side_is_high(Comm& intercomm, bool high) {
  const bool is_first = intercomm.sides()->local_ranks.offset() == 0;
  int32_t lead = 0;
  if (high && intercomm.rank() == 0) lead = is_first ? 1 : -1;
  Operation operation(intercomm.geometry(), Operation::internal);
  run_blocking(all_reduce(Team(operation), &lead, &lead, 1,
                          *builtin_reduction(Operator::sum, Element::int32)));
  return lead > 0;
}

}  // namespace

Ref<Comm> make_intercomm(const Grant& grant, Ref<const ConnectionTable> members, int first_size,
                         const Comm& parent) {
  const int rank = members->rank_of(device().directory().self());
  const Ref<Sides> sides = make_ref<Sides>();
  sides->local_ranks = {first_size, 0};
  sides->remote_ranks = {members->size() - first_size, first_size};
  if (rank >= first_size) std::swap(sides->local_ranks, sides->remote_ranks);
  sides->local = members->select(sides->local_ranks);
  sides->remote = members->select(sides->remote_ranks);
  Ref<Comm> comm = make_ref<Comm>(Geometry::create(device(), grant, std::move(members), rank),
                                  *parent.error_handler(), sides);
  comm->session_buffer = parent.session_buffer;
  return comm;
}

Ref<Comm> split_intercomm(Comm& parent, int colour, int key) {
  struct Choice {
    int colour;
    int key;
  };
  const Grant grant = next_grant(parent);
  const std::vector<Choice> choices = gather_from_all(parent, Choice{colour, key});
  if (colour < 0) return nullptr;

  std::vector<int> ranks;
  for (int rank = 0; rank < std::ssize(choices); ++rank)
    if (choices[rank].colour == colour) ranks.push_back(rank);
  const auto second =
      std::lower_bound(ranks.begin(), ranks.end(), size_of_first_side(*parent.sides()));
  if (second == ranks.begin() || second == ranks.end()) return nullptr;
  const auto by_key = [&](int a, int b) {
    return std::pair(choices[a].key, a) < std::pair(choices[b].key, b);
  };
  std::sort(ranks.begin(), second, by_key);
  std::sort(second, ranks.end(), by_key);
  const int first_size = static_cast<int>(second - ranks.begin());
  return make_intercomm(grant, parent.geometry().members().select(RankMap(std::move(ranks))),
                        first_size, parent);
}

void api::Intercomm_merge(Comm& intercomm, int high, CommHandle& newintracomm) {
  newintracomm = MPI_COMM_NULL;
  const int first_size = size_of_first_side(intercomm.require_inter("intercomm"));
  const Grant grant = next_grant(intercomm);
  const int lowest = only_first_side_is_high(intercomm, high != 0) ? first_size : 0;
  const int size = intercomm.geometry().size();
  std::vector<int> ranks(size);
  for (int rank = 0; rank < size; ++rank) ranks[rank] = (lowest + rank) % size;
  newintracomm = publish(make_child(intercomm, grant, RankMap(std::move(ranks))));
}

}  // namespace plumb::mpi
