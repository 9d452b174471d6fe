#include <random>

#include "tests/mpi/window/fixture.hpp"

namespace plumb::test {
namespace {

// Rank 0 accesses the memory of rank 1, which has it from malloc.
class PrivateMemory : public testing::Test {
 protected:
  static constexpr int count = 60000;

  void SetUp() override {
    if (world_size() < 2 || !kernel_copies_between_ranks()) GTEST_SKIP();
    MPI_Win_lock_all(0, window.win);
    take_kernel_copies();
  }
  void TearDown() override {
    if (!IsSkipped()) MPI_Win_unlock_all(window.win);
  }

  // What `accesses` and their flush take, while the target stays outside MPI.
  template <class Accesses>
  KernelCopies with_target_away(Accesses accesses) {
    if (world_rank() == 0) {
      steps.await(step + 1);
      accesses();
      EXPECT_OK(MPI_Win_flush(1, window.win));
      steps.reach(step + 2);
    } else if (world_rank() == 1) {
      steps.reach(step + 1);
      steps.await(step + 2);
    }
    step += 2;
    return take_kernel_copies();
  }

  const IntWindow window{MPI_WIN_FLAVOR_CREATE, count};
  const Steps steps;
  int step = 0;
};

// A target that loses its processor lets an access lapse, so one try that does not is enough.
TEST_F(PrivateMemory, AWaitingTargetUnpacksAStridedPutWithNoSystemCall) {
  MPI_Datatype column = strided_ints(count / 2, 2);
  const std::vector<int> sent = ascending(count / 2, 1);
  int64_t calls = 1;
  for (int tries = 0; calls != 0 && tries < 5000; ++tries) {
    if (world_rank() == 0) MPI_Put(sent.data(), count / 2, MPI_INT, 1, 0, 1, column, window.win);
    EXPECT_OK(MPI_Win_flush_all(window.win));
    calls = take_kernel_copies().calls;
    MPI_Bcast(&calls, 1, MPI_INT64_T, 0, MPI_COMM_WORLD);
  }
  EXPECT_EQ(calls, 0);
  const std::vector<int> contents = window.settled();
  for (int index = 0; world_rank() == 1 && index < count; ++index)
    ASSERT_EQ(contents[index], index % 2 == 0 ? index / 2 + 1 : 0);
  MPI_Type_free(&column);
}

TEST_F(PrivateMemory, ABurstForAnAbsentTargetIsOneSystemCall) {
  const std::vector<int> sent = ascending(40, 1);
  std::vector<int> fetched(40);
  EXPECT_LE(with_target_away([&] {
              for (int index = 0; index < 40; ++index)
                MPI_Put(&sent[index], 1, MPI_INT, 1, 3 * index, 1, MPI_INT, window.win);
            }).calls,
            1);
  EXPECT_LE(with_target_away([&] {
              for (int index = 0; index < 40; ++index)
                MPI_Get(&fetched[index], 1, MPI_INT, 1, 3 * index, 1, MPI_INT, window.win);
            }).calls,
            1);
  EXPECT_TRUE(world_rank() != 0 || fetched == sent);
}

TEST_F(PrivateMemory, AStridedGetFromAnAbsentTargetReadsItsShortGapsToo) {
  std::iota(window.data, window.data + count, 0);
  MPI_Datatype column = strided_ints(count / 3, 3);
  std::vector<int> fetched(count / 3, -1);
  const KernelCopies copies = with_target_away(
      [&] { MPI_Get(fetched.data(), count / 3, MPI_INT, 1, 0, 1, column, window.win); });
  EXPECT_LT(copies.runs, count / 3 / 100);
  for (int index = 0; world_rank() == 0 && index < count / 3; ++index)
    ASSERT_EQ(fetched[index], 3 * index);
  MPI_Type_free(&column);
}

TEST_F(PrivateMemory, PutsThatNoFlushFollowsArriveWhileTheirOriginWaits) {
  const std::vector<int> sent = ascending(5, 1);
  for (int index = 0; world_rank() == 0 && index < 5; ++index)
    MPI_Put(&sent[index], 1, MPI_INT, 1, index, 1, MPI_INT, window.win);
  while (world_rank() == 1 && std::atomic_ref(window.data[4]).load() != 5) MPI_Win_sync(window.win);
  EXPECT_EQ(window.settled()[3], world_rank() == 1 ? 4 : 0);
}

// Some ints of a window. An irregular choice has a long description, which travels differently.
std::vector<int> random_places(std::mt19937& random, int limit) {
  const size_t wanted = 1 + random() % (random() % 8 == 0 ? 9000 : 30);
  const int stride = random() % 3;
  std::vector<int> places;
  for (int place = random() % 40; place < limit && places.size() < wanted;
       place += stride != 0 ? stride : 1 + random() % (random() % 50 == 0 ? 900 : 4))
    places.push_back(place);
  return places;
}

// Every rank is an origin to all, in its own part of each window, and keeps leaving MPI.
TEST(NodeWindow, AccumulatesKeepTheirOrderWhileTargetsComeAndGo) {
  constexpr int part = 20000;
  const IntWindow window(MPI_WIN_FLAVOR_CREATE, part * world_size());
  std::vector models(world_size(), std::vector<int>(part));
  std::mt19937 random(world_rank());
  MPI_Win_lock_all(0, window.win);
  for (int round = 0; round < rounds(1500); ++round) {
    const int target = random() % world_size();
    const std::vector<int> places = random_places(random, part);
    const int count = static_cast<int>(places.size());
    MPI_Datatype type;
    MPI_Type_create_indexed_block(count, 1, places.data(), MPI_INT, &type);
    MPI_Type_commit(&type);
    const std::vector<int> operand = ascending(count, round);
    MPI_Op op = random() % 2 == 0 ? MPI_SUM : MPI_REPLACE;
    std::vector<int> before(count), fetched(count);
    for (int index = 0; index < count; ++index) {
      int& value = models[target][places[index]];
      before[index] = std::exchange(value, (op == MPI_SUM ? value : 0) + operand[index]);
    }
    const MPI_Aint start = part * world_rank();
    if (random() % 16 == 0) {
      MPI_Get_accumulate(operand.data(), count, MPI_INT, fetched.data(), count, MPI_INT, target,
                         start, 1, type, op, window.win);
    } else {
      MPI_Accumulate(operand.data(), count, MPI_INT, target, start, 1, type, op, window.win);
      fetched = before;
    }
    EXPECT_OK(MPI_Win_flush_local(target, window.win));
    ASSERT_EQ(fetched, before);
    MPI_Type_free(&type);
    if (random() % 32 == 0) std::this_thread::sleep_for(std::chrono::microseconds(random() % 300));
  }
  EXPECT_OK(MPI_Win_flush_all(window.win));
  for (int target = 0; target < world_size(); ++target) {
    std::vector<int> fetched(part);
    MPI_Get(fetched.data(), part, MPI_INT, target, part * world_rank(), part, MPI_INT, window.win);
    EXPECT_OK(MPI_Win_flush(target, window.win));
    EXPECT_EQ(fetched, models[target]);
  }
  MPI_Win_unlock_all(window.win);
}

}  // namespace
}  // namespace plumb::test
