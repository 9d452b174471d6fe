#include <atomic>
#include <functional>
#include <thread>

#include "tests/mpi/comm/helpers.hpp"

namespace plumb::test {
namespace {

constexpr int thread_count = 4;

// Each thread is given its number, and a duplicate of the world that it shares with its namesakes.
void in_threads(const std::function<void(int, MPI_Comm)>& work) {
  OwnedComm parents[thread_count];
  for (OwnedComm& parent : parents) MPI_Comm_dup(MPI_COMM_WORLD, &parent);
  std::thread threads[thread_count];
  for (int number = 0; number < thread_count; ++number)
    threads[number] = std::thread(work, number, MPI_Comm{parents[number]});
  for (std::thread& thread : threads) thread.join();
}

void expect_sum(MPI_Comm comm, int salt) {
  int sum = -1;
  EXPECT_OK(MPI_Allreduce(&salt, &sum, 1, MPI_INT, MPI_SUM, comm));
  EXPECT_EQ(sum, salt * ask(MPI_Comm_size, comm));
}

TEST(Threads, CreateCommunicatorsFromDifferentParentsAtOnce) {
  in_threads([](int number, MPI_Comm parent) {
    for (int round = 0; round < 20; ++round) {
      OwnedComm copy, half, later, inter, merged;
      MPI_Request request;
      EXPECT_OK(MPI_Comm_idup(parent, &later, &request));
      EXPECT_OK(MPI_Comm_dup(parent, &copy));
      EXPECT_OK(MPI_Comm_split(copy, world_rank() % 2, 0, &half));
      expect_sum(half, number + round);
      EXPECT_OK(MPI_Wait(&request, MPI_STATUS_IGNORE));
      expect_sum(later, number - round);
      if (world_size() == 1) continue;
      EXPECT_OK(
          MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - world_rank() % 2, number, &inter));
      EXPECT_OK(MPI_Intercomm_merge(inter, 0, &merged));
      expect_sum(merged, number * round);
    }
  });
}

TEST(Threads, CreateFromOneGroupAtOnceUnderDifferentTags) {
  OwnedGroup all;
  MPI_Comm_group(MPI_COMM_WORLD, &all);
  in_threads([&](int number, MPI_Comm) {
    for (int round = 0; round < 30; ++round) {
      OwnedComm comm;
      EXPECT_OK(MPI_Comm_create_group(MPI_COMM_WORLD, all, number, &comm));
      expect_sum(comm, number);
    }
  });
}

TEST(Threads, ABlockedCallBlocksOnlyItsThread) {
  // Each thread's receive can be met only after the thread before it has got through.
  in_threads([](int number, MPI_Comm parent) {
    int token = 0;
    if (number > 0) MPI_Recv(&token, 1, MPI_INT, 0, number, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    EXPECT_EQ(token++, number);
    expect_sum(parent, number);
    if (number + 1 < thread_count) MPI_Ssend(&token, 1, MPI_INT, 0, number + 1, MPI_COMM_SELF);
  });
}

TEST(Threads, ExchangeSmallAndLargeMessagesOnOneCommunicator) {
  in_threads([](int number, MPI_Comm) {
    const int next = (world_rank() + 1) % world_size();
    for (const int count : {1, 100, 100000, 1, 5000, 100000}) {
      const std::vector<int> out(count, number + count);
      std::vector<int> in(count);
      MPI_Request request;
      MPI_Message message;
      MPI_Isend(out.data(), count, MPI_INT, next, number, MPI_COMM_WORLD, &request);
      EXPECT_OK(MPI_Mprobe(MPI_ANY_SOURCE, number, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE));
      EXPECT_OK(MPI_Mrecv(in.data(), count, MPI_INT, &message, MPI_STATUS_IGNORE));
      EXPECT_OK(MPI_Wait(&request, MPI_STATUS_IGNORE));
      EXPECT_TRUE(in == out);
    }
  });
}

TEST(Threads, ShareACommunicatorsAttributesWhileCallbacksCallMpi) {
  static std::atomic<int> deleted = 0;
  const auto erase = [](MPI_Comm comm, int, void*, void*) {
    ++deleted;
    int size = 0;
    return MPI_Comm_size(comm, &size);
  };
  in_threads([&](int, MPI_Comm) {
    for (int round = 0; round < 200; ++round) {
      int key = 0, flag = 0;
      void* value = nullptr;
      EXPECT_OK(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, erase, &key, nullptr));
      EXPECT_OK(MPI_Comm_set_attr(MPI_COMM_WORLD, key, &key));
      EXPECT_OK(MPI_Comm_get_attr(MPI_COMM_WORLD, key, &value, &flag));
      EXPECT_EQ(value, &key);
      EXPECT_OK(MPI_Comm_delete_attr(MPI_COMM_WORLD, key));
      EXPECT_OK(MPI_Comm_free_keyval(&key));
    }
  });
  EXPECT_EQ(deleted, 200 * thread_count);
}

TEST(Threads, EachReadsTheDetailOfItsOwnError) {
  in_threads([](int number, MPI_Comm) {
    for (int round = 0; round < 100; ++round) {
      MPI_Group group;
      const int code = MPI_Group_incl(MPI_GROUP_EMPTY, 1, &number, &group);
      EXPECT_TRUE(mentions(code, ("names rank " + std::to_string(number)).c_str()));
    }
  });
}

}  // namespace
}  // namespace plumb::test
