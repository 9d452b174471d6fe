#include "tests/mpi/coll/scenario.hpp"

#include <algorithm>
#include <functional>

namespace plumb::test {
namespace {

using Values = std::vector<int>;

// A buffer of blocks, with the arrays that describe it.
struct Cut {
  // `varied` blocks lie in reverse order, with room between them.
  Cut(Style style, const Values& block_lengths, bool varied)
      : lengths(block_lengths), starts(lengths.size()), data(style, place_blocks(varied)) {
    for (size_t block = 0; block < lengths.size(); ++block) {
      counts.push_back(data.elements(lengths[block]));
      displacements.push_back(data.elements(starts[block]));
      offsets.push_back(static_cast<int>(data.bytes(starts[block])));
      types.push_back(data.type());
    }
  }
  int place_blocks(bool varied) {
    int total = 0;
    for (size_t step = 0; step < lengths.size(); ++step) {
      const size_t block = varied ? lengths.size() - 1 - step : step;
      starts[block] = total;
      total += lengths[block] + (varied ? 2 : 0);
    }
    return total;
  }
  void set(int block, const Values& values) {
    for (int index = 0; index < lengths[block]; ++index)
      data[starts[block] + index] = values[index];
  }
  void expect(const std::function<Values(int)>& block_values) {
    const Values found = data.values();
    Values expected(found.size(), Integers::unset);
    for (int block = 0; block < std::ssize(lengths); ++block) {
      const Values values = block_values(block);
      std::copy(values.begin(), values.end(), expected.begin() + starts[block]);
    }
    EXPECT_EQ(found, expected);
  }

  Values lengths;
  Values starts;
  Integers data;
  Values counts, displacements, offsets;
  std::vector<MPI_Datatype> types;
};

#define WHOLE(cut) (cut).data.address(), (cut).counts[0], (cut).data.type()
#define VARIED(cut) (cut).counts.data(), (cut).displacements.data(), (cut).data.type()

class Checks : Scenario {
 public:
  explicit Checks(const Scenario& scenario) : Scenario(scenario) {
    MPI_Comm_test_inter(comm, &inter_);
    MPI_Comm_rank(comm, &rank_);
    MPI_Comm_size(comm, &size_);
    peers_ = size_;
    if (inter_) MPI_Comm_remote_size(comm, &peers_);
    root_ = (has_root ? size_ : peers_) - 1;
    is_root_ = has_root && rank_ == root_;
    reaches_root_ = !inter_ || !has_root;
    root_argument_ = reaches_root_ ? root_ : is_root_ ? MPI_ROOT : MPI_PROC_NULL;
  }

  void run() {
    EXPECT_OK(IN_FORM(form, Barrier, barrier, comm));
    bcast();
    for (const bool varied : {false, true}) {
      SCOPED_TRACE(varied ? "blocks vary" : "blocks are equal");
      varied_ = varied;
      gather();
      scatter();
      allgather();
      alltoall(false);
      reduce_scatter();
    }
    // Its displacements are bytes in an int.
    if (send != Style::far && receive != Style::far) alltoall(true);
    reductions();
  }

 private:
  static Values run_of(int from, int to, int ints) {
    Values values(ints);
    for (int index = 0; index < ints; ++index) values[index] = 1000 * from + 100 * to + index + 1;
    return values;
  }
  Values block(int from, int to) const {
    return run_of(from, to, varied_ ? (from + to) % 3 * length : length);
  }
  static Values sum(int ranks, int first, int ints) {
    Values total(ints);
    for (int index = 0; index < ints; ++index)
      total[index] = 500 * ranks * (ranks - 1) + ranks * (first + index + 1);
    return total;
  }
  static Values length_of(const Values& values) { return {static_cast<int>(values.size())}; }
  // Of the blocks between every peer and `other`.
  Values lengths(int other) const {
    Values all(peers_);
    for (int peer = 0; peer < peers_; ++peer) all[peer] = length_of(block(peer, other))[0];
    return all;
  }
  static void* unless(bool omitted, Cut& cut) {
    return omitted ? MPI_IN_PLACE : cut.data.address();
  }

  void bcast() {
    Cut data(receive, {length}, false);
    if (is_root_) data.set(0, block(root_, 0));
    EXPECT_OK(IN_FORM(form, Bcast, bcast, WHOLE(data), root_argument_, comm));
    data.expect([&](int) { return is_root_ || reaches_root_ ? block(root_, 0) : Values(); });
  }

  void gather() {
    Cut mine(send, length_of(block(rank_, 0)), false);
    Cut all(receive, lengths(0), varied_);
    const bool here = in_place && is_root_;
    (here ? all : mine).set(here ? rank_ : 0, block(rank_, 0));
    // What means nothing on this rank is null.
    void* const result = is_root_ ? all.data.address() : nullptr;
    MPI_Datatype type = is_root_ ? all.data.type() : MPI_DATATYPE_NULL;
    if (varied_)
      EXPECT_OK(IN_FORM(form, Gatherv, gatherv, unless(here, mine), mine.counts[0],
                        mine.data.type(), result, is_root_ ? all.counts.data() : nullptr,
                        is_root_ ? all.displacements.data() : nullptr, type, root_argument_, comm));
    else
      EXPECT_OK(IN_FORM(form, Gather, gather, unless(here, mine), mine.counts[0], mine.data.type(),
                        result, is_root_ ? all.counts[0] : -1, type, root_argument_, comm));
    all.expect([&](int from) { return is_root_ ? block(from, 0) : Values(); });
  }

  void scatter() {
    Cut all(send, lengths(0), varied_);
    Cut mine(receive, length_of(block(0, rank_)), false);
    for (int to = 0; to < peers_; ++to) all.set(to, block(0, to));
    const bool here = in_place && is_root_;
    if (varied_)
      EXPECT_OK(IN_FORM(form, Scatterv, scatterv, all.data.address(), VARIED(all),
                        unless(here, mine), mine.counts[0], mine.data.type(), root_argument_,
                        comm));
    else
      EXPECT_OK(IN_FORM(form, Scatter, scatter, WHOLE(all), unless(here, mine), mine.counts[0],
                        mine.data.type(), root_argument_, comm));
    mine.expect([&](int) { return reaches_root_ && !here ? block(0, rank_) : Values(); });
  }

  void allgather() {
    Cut mine(send, length_of(block(rank_, 0)), false);
    Cut all(receive, lengths(0), varied_);
    (in_place ? all : mine).set(in_place ? rank_ : 0, block(rank_, 0));
    MPI_Datatype type = in_place ? MPI_DATATYPE_NULL : mine.data.type();
    if (varied_)
      EXPECT_OK(IN_FORM(form, Allgatherv, allgatherv, unless(in_place, mine), mine.counts[0], type,
                        all.data.address(), VARIED(all), comm));
    else
      EXPECT_OK(IN_FORM(form, Allgather, allgather, unless(in_place, mine), mine.counts[0], type,
                        WHOLE(all), comm));
    all.expect([&](int from) { return block(from, 0); });
  }

  void alltoall(bool typed) {
    Cut out(send, lengths(rank_), varied_);
    Cut in(receive, lengths(rank_), varied_);
    for (int to = 0; to < peers_; ++to) (in_place ? in : out).set(to, block(rank_, to));
    void* const source = unless(in_place, out);
    if (typed)
      EXPECT_OK(IN_FORM(form, Alltoallw, alltoallw, source, out.counts.data(), out.offsets.data(),
                        out.types.data(), in.data.address(), in.counts.data(), in.offsets.data(),
                        in.types.data(), comm));
    else if (varied_)
      EXPECT_OK(IN_FORM(form, Alltoallv, alltoallv, source, VARIED(out), in.data.address(),
                        VARIED(in), comm));
    else
      EXPECT_OK(IN_FORM(form, Alltoall, alltoall, source, out.counts[0], out.data.type(), WHOLE(in),
                        comm));
    in.expect([&](int from) { return block(from, rank_); });
  }

  // A reduction has one datatype, which can hold only one absolute address.
  Style reduction_style(bool here) const {
    return receive == Style::absolute && !here ? Style::shifted : receive;
  }

  void reduce_scatter() {
    // Both groups of an intercommunicator reduce vectors of one length.
    const int each = inter_ ? length * peers_ : length;
    Values shares(size_, each);
    if (varied_ && size_ > 1) shares[1] += std::exchange(shares[0], 0);
    Cut input(reduction_style(in_place), shares, false);
    Cut result(reduction_style(in_place), shares, false);
    (in_place ? result : input).data.assign(run_of(rank_, 0, each * size_));
    if (varied_)
      EXPECT_OK(IN_FORM(form, Reduce_scatter, reduce_scatter, unless(in_place, input),
                        result.data.address(), result.counts.data(), result.data.type(), MPI_SUM,
                        comm));
    else
      EXPECT_OK(IN_FORM(form, Reduce_scatter_block, reduce_scatter_block, unless(in_place, input),
                        WHOLE(result), MPI_SUM, comm));
    Values found = result.data.values();
    Values expected = sum(peers_, result.starts[rank_], shares[rank_]);
    if (in_place) found.resize(expected.size());
    expected.resize(found.size(), Integers::unset);
    EXPECT_EQ(found, expected);
  }

  // The result sums `ranks` ranks; with none it must stay as it was.
  void reduction(bool here, int ranks, const std::function<int(void*, Cut&)>& call) {
    Cut input(reduction_style(here), {length}, false);
    Cut result(reduction_style(here), {length}, false);
    (here ? result : input).set(0, run_of(rank_, 0, length));
    const Values before = result.data.values();
    EXPECT_OK(call(unless(here, input), result));
    EXPECT_EQ(result.data.values(), ranks == 0 ? before : sum(ranks, 0, length));
  }

  void reductions() {
    reduction(in_place && is_root_, is_root_ ? peers_ : 0, [&](void* input, Cut& result) {
      return IN_FORM(form, Reduce, reduce, input, WHOLE(result), MPI_SUM, root_argument_, comm);
    });
    reduction(in_place, peers_, [&](void* input, Cut& result) {
      return IN_FORM(form, Allreduce, allreduce, input, WHOLE(result), MPI_SUM, comm);
    });
    if (inter_) return;
    reduction(in_place, rank_ + 1, [&](void* input, Cut& result) {
      return IN_FORM(form, Scan, scan, input, WHOLE(result), MPI_SUM, comm);
    });
    reduction(in_place, rank_, [&](void* input, Cut& result) {
      return IN_FORM(form, Exscan, exscan, input, WHOLE(result), MPI_SUM, comm);
    });
  }

  int inter_ = 0;
  int rank_ = 0;
  int size_ = 0;
  int peers_ = 0;
  int root_;
  int root_argument_;
  bool is_root_;
  // This rank sends to, or receives from, the root.
  bool reaches_root_;
  bool varied_ = false;
};

}  // namespace

void check_every_collective(const Scenario& scenario) {
  SCOPED_TRACE(testing::Message() << "form " << static_cast<int>(scenario.form) << ", styles "
                                  << static_cast<int>(scenario.send) << " and "
                                  << static_cast<int>(scenario.receive) << ", length "
                                  << scenario.length << ", in place " << scenario.in_place);
  Checks(scenario).run();
}

}  // namespace plumb::test
