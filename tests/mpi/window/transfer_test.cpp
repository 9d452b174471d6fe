#include <complex>

#include "tests/mpi/window/fixture.hpp"

namespace plumb::test {
namespace {

// On both sides of each size at which a path changes its method, and of more than two pieces.
constexpr int transfer_counts[] = {0, 1, 60, 61, 502, 503, 70001};

TEST_P(AnyWindow, PutsAndGetsOfEverySizeArrive) {
  for (const int count : transfer_counts) {
    const IntWindow window(GetParam(), count);
    const int target = next_rank();
    const std::vector<int> sent = ascending(count, world_rank());
    std::vector<int> fetched(count);
    EXPECT_OK(MPI_Win_fence(MPI_MODE_NOPRECEDE, window.win));
    EXPECT_OK(MPI_Put(sent.data(), count, MPI_INT, target, window.at(target, 0), count, MPI_INT,
                      window.win));
    EXPECT_OK(MPI_Win_fence(0, window.win));
    EXPECT_EQ(window.contents(), ascending(count, previous_rank()));
    EXPECT_OK(MPI_Get(fetched.data(), count, MPI_INT, target, window.at(target, 0), count, MPI_INT,
                      window.win));
    EXPECT_OK(MPI_Win_fence(MPI_MODE_NOSUCCEED, window.win));
    EXPECT_EQ(fetched, sent);
  }
}

// Irregular, so that a long one has a long description.
MPI_Datatype scattered_ints(int count, std::vector<int>& places) {
  places.resize(count);
  for (int index = 0; index < count; ++index)
    places[index] = 3 * (count - 1 - index) + index * (index % 1000) / 7 % 3;
  MPI_Datatype type;
  MPI_Type_create_indexed_block(count, 1, places.data(), MPI_INT, &type);
  return committed(type);
}

TEST_P(AnyWindow, DerivedDatatypesMayDifferAndBeFreedAtOnce) {
  for (const int count : {3, under_valgrind() ? 600 : 32000}) {
    const IntWindow window(GetParam(), 3 * count);
    const int target = next_rank();
    const MPI_Aint start = window.at(target, 0);
    const std::vector<int> sent = ascending(2 * count, 1);
    std::vector<int> places, before(2 * count), after(2 * count);
    MPI_Datatype here = strided_ints(count, 2), there = scattered_ints(count, places);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, window.win);
    EXPECT_OK(MPI_Put(sent.data(), 1, here, target, start, 1, there, window.win));
    MPI_Win_flush(target, window.win);
    EXPECT_OK(MPI_Accumulate(sent.data(), 1, here, target, start, 1, there, MPI_SUM, window.win));
    MPI_Win_flush(target, window.win);
    EXPECT_OK(MPI_Get_accumulate(sent.data(), 1, here, before.data(), 1, here, target, start, 1,
                                 there, MPI_SUM, window.win));
    MPI_Win_flush(target, window.win);
    EXPECT_OK(MPI_Get(after.data(), 1, here, target, start, 1, there, window.win));
    MPI_Type_free(&here);
    MPI_Type_free(&there);
    EXPECT_OK(MPI_Win_unlock(target, window.win));

    std::vector<int> in_window(3 * count), twice(2 * count), thrice(2 * count);
    for (int index = 0; index < count; ++index) {
      twice[2 * index] = 2 * sent[2 * index];
      in_window[places[index]] = thrice[2 * index] = 3 * sent[2 * index];
    }
    EXPECT_EQ(before, twice);
    EXPECT_EQ(after, thrice);
    EXPECT_EQ(window.settled(), in_window);
  }
}

TEST_P(AnyWindow, ATargetDatatypeMayRunBackwards) {
  const IntWindow window(GetParam(), 3);
  MPI_Datatype backwards;
  MPI_Type_create_resized(MPI_INT, 0, -4, &backwards);
  MPI_Type_commit(&backwards);
  const int sent[] = {1, 2, 3}, target = next_rank();
  MPI_Win_fence(0, window.win);
  EXPECT_OK(MPI_Put(sent, 3, MPI_INT, target, window.at(target, 2), 3, backwards, window.win));
  MPI_Win_fence(0, window.win);
  EXPECT_EQ(window.contents(), (std::vector{3, 2, 1}));
  MPI_Type_free(&backwards);
}

TEST_P(AnyWindow, RequestsCompleteEachKindOfAccess) {
  for (const int count : {2, 5000}) {
    const IntWindow window(GetParam(), count);
    const int target = next_rank();
    const MPI_Aint start = window.at(target, 0);
    std::vector<int> values = ascending(count, 0), fetched(count);
    const std::vector<int> ones(count, 1);
    MPI_Request requests[2];
    EXPECT_OK(MPI_Win_lock_all(0, window.win));
    EXPECT_OK(MPI_Rput(values.data(), count, MPI_INT, target, start, count, MPI_INT, window.win,
                       requests));
    EXPECT_OK(MPI_Wait(requests, MPI_STATUS_IGNORE));
    values.assign(count, -1);
    EXPECT_OK(MPI_Win_flush_all(window.win));
    EXPECT_OK(MPI_Raccumulate(ones.data(), count, MPI_INT, target, start, count, MPI_INT, MPI_SUM,
                              window.win, &requests[0]));
    EXPECT_OK(MPI_Rget_accumulate(nullptr, -1, MPI_DATATYPE_NULL, fetched.data(), count, MPI_INT,
                                  target, start, count, MPI_INT, MPI_NO_OP, window.win,
                                  &requests[1]));
    EXPECT_OK(MPI_Waitall(2, requests, MPI_STATUSES_IGNORE));
    EXPECT_EQ(fetched, ascending(count, 1));
    EXPECT_OK(MPI_Rget(values.data(), count, MPI_INT, target, start, count, MPI_INT, window.win,
                       requests));
    EXPECT_OK(MPI_Wait(requests, MPI_STATUS_IGNORE));
    EXPECT_EQ(values, fetched);
    EXPECT_OK(MPI_Win_unlock_all(window.win));
  }
}

TEST_P(AnyWindow, ALocalFlushFreesTheBuffer) {
  constexpr int count = 20000;
  const IntWindow window(GetParam(), 2 * count);
  const int target = next_rank();
  std::vector<int> values = ascending(count, 0);
  MPI_Win_lock_all(MPI_MODE_NOCHECK, window.win);
  MPI_Put(values.data(), count, MPI_INT, target, window.at(target, 0), count, MPI_INT, window.win);
  EXPECT_OK(MPI_Win_flush_local(target, window.win));
  std::iota(values.begin(), values.end(), count);
  MPI_Put(values.data(), count, MPI_INT, target, window.at(target, count), count, MPI_INT,
          window.win);
  EXPECT_OK(MPI_Win_flush_local_all(window.win));
  values.assign(count, -1);
  MPI_Win_unlock_all(window.win);
  EXPECT_EQ(window.settled(), ascending(2 * count, 0));
}

TEST_P(AnyWindow, AnEpochMayHoldManyAccesses) {
  const int count = rounds(1200), target = next_rank();
  const IntWindow window(GetParam(), count);
  const std::vector<int> sent = ascending(count, 0);
  std::vector<int> fetched(count);
  MPI_Win_fence(0, window.win);
  for (int index = 0; index < count; ++index) {
    const MPI_Aint place = window.at(target, index);
    MPI_Accumulate(&sent[index], 1, MPI_INT, target, place, 1, MPI_INT, MPI_REPLACE, window.win);
    MPI_Fetch_and_op(nullptr, &fetched[index], MPI_INT, target, place, MPI_NO_OP, window.win);
  }
  EXPECT_OK(MPI_Win_fence(0, window.win));
  EXPECT_EQ(fetched, sent);
}

TEST_P(AnyWindow, AccumulatesFromOneOriginKeepTheirOrderWhateverTheirSize) {
  constexpr int count = 40000;
  const IntWindow window(GetParam(), count);
  const int target = next_rank(), two = 2;
  const MPI_Aint last = window.at(target, count - 1);
  const std::vector<int> fives(count, 5);
  int fetched = 0;
  MPI_Win_lock(MPI_LOCK_SHARED, target, 0, window.win);
  MPI_Accumulate(fives.data(), count, MPI_INT, target, window.at(target, 0), count, MPI_INT,
                 MPI_REPLACE, window.win);
  MPI_Accumulate(&two, 1, MPI_INT, target, last, 1, MPI_INT, MPI_PROD, window.win);
  MPI_Fetch_and_op(nullptr, &fetched, MPI_INT, target, last, MPI_NO_OP, window.win);
  MPI_Win_unlock(target, window.win);
  EXPECT_EQ(fetched, 10);
}

TEST_P(AnyWindow, AtomicsOfEveryFormExcludeEachOther) {
  constexpr int count = 100;
  const int times = rounds(200);
  const IntWindow window(GetParam(), count);
  const std::vector<int> ones(count, 1);
  const MPI_Aint start = window.at(0, 0);
  MPI_Win_lock_all(0, window.win);
  for (int time = 0; time < times; ++time) {
    int seen = 0, expected = 0;
    MPI_Accumulate(ones.data(), count, MPI_INT, 0, start, count, MPI_INT, MPI_SUM, window.win);
    MPI_Fetch_and_op(ones.data(), &seen, MPI_INT, 0, start, MPI_SUM, window.win);
    MPI_Win_flush(0, window.win);
    do {
      expected = seen;
      const int raised = expected + 1;
      EXPECT_OK(MPI_Compare_and_swap(&raised, &expected, &seen, MPI_INT, 0, start, window.win));
      MPI_Win_flush(0, window.win);
    } while (seen != expected);
  }
  MPI_Win_unlock_all(window.win);
  std::vector<int> totals(count, world_rank() == 0 ? times * world_size() : 0);
  totals[0] *= 3;
  EXPECT_EQ(window.settled(), totals);
}

TEST_P(AnyWindow, OneVariableMayServeAsOperandAndResult) {
  const IntWindow window(GetParam(), 1);
  const int target = next_rank(), eight = 8;
  int value = 4;
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, window.win);
  MPI_Fetch_and_op(&value, &value, MPI_INT, target, window.at(target, 0), MPI_SUM, window.win);
  MPI_Win_flush(target, window.win);
  EXPECT_EQ(value, 0);
  for (int attempt = 0; attempt < 2; ++attempt) {
    MPI_Compare_and_swap(&eight, &value, &value, MPI_INT, target, window.at(target, 0), window.win);
    MPI_Win_flush(target, window.win);
    EXPECT_EQ(value, 4);
  }
  MPI_Win_unlock(target, window.win);
  EXPECT_EQ(window.settled(), std::vector{8});
}

TEST_P(AnyWindow, AccumulatesPaddedPairsAndComplexNumbers) {
  struct Pair {
    double value;
    int location;
  };
  // More than one piece, whose length is no multiple of a pair's padded size.
  constexpr int pairs = 11000, pair_ints = sizeof(Pair) / sizeof(int);
  const IntWindow window(GetParam(), (pairs + 1) * pair_ints);
  const std::vector<Pair> own(pairs, {1.0 + world_rank(), world_rank()});
  const std::complex<double> number(1, 2);
  MPI_Win_fence(0, window.win);
  EXPECT_OK(MPI_Accumulate(own.data(), pairs, MPI_DOUBLE_INT, 0, window.at(0, 0), pairs,
                           MPI_DOUBLE_INT, MPI_MAXLOC, window.win));
  EXPECT_OK(MPI_Accumulate(&number, 1, MPI_C_DOUBLE_COMPLEX, 0, window.at(0, pairs * pair_ints), 1,
                           MPI_C_DOUBLE_COMPLEX, MPI_SUM, window.win));
  MPI_Win_fence(0, window.win);
  if (world_rank() != 0) return;
  const auto* found = reinterpret_cast<const Pair*>(window.data);
  const int size = world_size();
  EXPECT_EQ(std::count_if(
                found, found + pairs,
                [&](const Pair& pair) { return pair.value == size && pair.location == size - 1; }),
            pairs);
  EXPECT_EQ(*reinterpret_cast<const std::complex<double>*>(found + pairs), number * (1.0 * size));
}

// mpi4py's tests free such a result's buffer before they end the epoch.
TEST_P(AnyWindow, AnAccessToTheCallerItselfCompletesAtOnce) {
  const IntWindow window(GetParam(), 1);
  const int rank = world_rank(), five = 5;
  int before = -1;
  MPI_Win_fence(0, window.win);
  MPI_Fetch_and_op(&five, &before, MPI_INT, rank, window.at(rank, 0), MPI_SUM, window.win);
  EXPECT_EQ(before, 0);
  EXPECT_EQ(*window.data, 5);
  MPI_Win_fence(0, window.win);
}

TEST(WindowTransfer, TheNullProcessIsAlwaysATarget) {
  const IntWindow window(MPI_WIN_FLAVOR_CREATE, 1);
  int value = 3;
  MPI_Request request;
  EXPECT_OK(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, MPI_PROC_NULL, 0, window.win));
  EXPECT_OK(MPI_Put(&value, 1, MPI_INT, MPI_PROC_NULL, 99, 1, MPI_INT, window.win));
  EXPECT_OK(MPI_Compare_and_swap(&value, &value, &value, MPI_INT, MPI_PROC_NULL, 0, window.win));
  EXPECT_OK(MPI_Rget(&value, 1, MPI_INT, MPI_PROC_NULL, 0, 1, MPI_INT, window.win, &request));
  EXPECT_OK(MPI_Wait(&request, MPI_STATUS_IGNORE));
  EXPECT_OK(MPI_Win_flush(MPI_PROC_NULL, window.win));
  EXPECT_OK(MPI_Win_unlock(MPI_PROC_NULL, window.win));
  EXPECT_EQ(value, 3);
}

}  // namespace
}  // namespace plumb::test
