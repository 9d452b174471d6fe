#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <random>

#include "tests/mpi/window/fixture.hpp"

namespace plumb::test {
namespace {

constexpr size_t mebibyte_of_ints = (1 << 20) / sizeof(int);

class SharedHeap : public testing::Test {
 protected:
  void SetUp() override {
#ifdef __SANITIZE_ADDRESS__
    GTEST_SKIP() << "blocks come from malloc, where the sanitizer sees them";
#endif
    if (world_size() < 2 || under_valgrind()) GTEST_SKIP();
  }
};

// The ranges of this process's addresses that the node's file backs.
std::vector<std::pair<uintptr_t, uintptr_t>> shared_ranges() {
  std::vector<std::pair<uintptr_t, uintptr_t>> ranges;
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);)
    if (line.find("memfd:plumb-arena") != std::string::npos)
      ranges.emplace_back(std::stoul(line, nullptr, 16),
                          std::stoul(line.substr(line.find('-') + 1), nullptr, 16));
  return ranges;
}

bool is_shared(const void* block) {
  const auto address = reinterpret_cast<uintptr_t>(block);
  return std::ranges::any_of(shared_ranges(), [&](auto range) {
    return range.first <= address && address < range.second;
  });
}

int64_t shared_mebibytes_resident() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "RssShmem:") continue;
  status >> word;
  return std::stol(word) / 1024;
}

// CMakeLists.txt also runs this where the kernel may not copy between the ranks.
TEST_F(SharedHeap, AWindowOverItNeedsNeitherTheKernelNorItsTarget) {
  constexpr int count = 50000;
  const IntWindow window(MPI_WIN_FLAVOR_CREATE + in_heap, 2 * count);
  const Steps steps;
  MPI_Datatype column = strided_ints(count, 2);
  const std::vector<int> sent = ascending(count, 1);
  std::vector<int> fetched(count);
  take_kernel_copies();
  if (world_rank() == 0) {
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, window.win);
    MPI_Put(sent.data(), count, MPI_INT, 1, 0, 1, column, window.win);
    MPI_Win_flush(1, window.win);
    MPI_Get_accumulate(sent.data(), count, MPI_INT, fetched.data(), count, MPI_INT, 1, 0, 1, column,
                       MPI_SUM, window.win);
    EXPECT_OK(MPI_Win_unlock(1, window.win));
    EXPECT_EQ(fetched, sent);
    steps.reach(1);
  }
  steps.await(1);
  EXPECT_EQ(take_kernel_copies().calls, 0);
  EXPECT_EQ(window.data[2 * count - 2], world_rank() == 1 ? 2 * count : 0);

  MPI_Aint bytes = 0;
  int unit = 0, *theirs = nullptr;
  EXPECT_OK(MPI_Win_shared_query(window.win, 1, &bytes, &unit, &theirs));
  ASSERT_EQ(bytes, 2 * count * sizeof(int));
  EXPECT_EQ(theirs[2], 4);
  MPI_Type_free(&column);
}

TEST_F(SharedHeap, MessagesAndCollectivesFromItMakeNoSystemCall) {
  constexpr int count = 300000;
  const HeapInts out = heap_ints(count), in = heap_ints(count);
  take_kernel_copies();
  for (int round = 0; round < 10; ++round) {
    std::iota(out.get(), out.get() + count, round + world_rank());
    MPI_Sendrecv(out.get(), count, MPI_INT, next_rank(), 0, in.get(), count, MPI_INT,
                 previous_rank(), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    EXPECT_EQ(std::vector(in.get(), in.get() + count), ascending(count, round + previous_rank()));
    std::vector<int> plain(count);
    if (world_rank() == 0) MPI_Send(out.get(), count, MPI_INT, 1, 0, MPI_COMM_WORLD);
    if (world_rank() == 1) {
      MPI_Recv(plain.data(), count, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      EXPECT_EQ(plain, ascending(count, round));
    }
    MPI_Allreduce(out.get(), in.get(), count, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    MPI_Bcast(out.get(), count, MPI_INT, 0, MPI_COMM_WORLD);
    EXPECT_EQ(std::vector(in.get(), in.get() + count), ascending(count, round));
    EXPECT_EQ(std::vector(out.get(), out.get() + count), ascending(count, round));
  }
  EXPECT_EQ(take_kernel_copies().calls, 0);
}

TEST_F(SharedHeap, AForkedChildHasACopyOfItsOwn) {
  constexpr int count = 100000;
  const HeapInts block = heap_ints(count);
  ASSERT_TRUE(is_shared(block.get()));
  std::iota(block.get(), block.get() + count, 0);
  int parent_has_written[2];
  ASSERT_EQ(pipe(parent_has_written), 0);
  const pid_t child = fork();
  if (child == 0) {
    char byte = 0;
    bool is_intact = read(parent_has_written[0], &byte, 1) == 1;
    for (int index = 0; index < count; ++index)
      is_intact = std::exchange(block[index], -2) == index && is_intact;
    _exit(is_intact ? 0 : 1);
  }
  std::fill_n(block.get(), count, -1);
  EXPECT_EQ(write(parent_has_written[1], "x", 1), 1);
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(std::count(block.get(), block.get() + count, -1), count);
  EXPECT_TRUE(is_shared(block.get()));
  for (const int end : parent_has_written) close(end);
}

TEST_F(SharedHeap, ManySmallBlocksShareFewMappingsAndNeverOverlap) {
  const size_t mappings = shared_ranges().size();
  std::mt19937 random(7);
  std::vector<std::pair<HeapInts, int>> blocks(20000);
  for (int round = 0; round < 100000; ++round) {
    const int index = random() % blocks.size();
    auto& [block, count] = blocks[index];
    ASSERT_EQ(std::count(block.get(), block.get() + count, index), count);
    block.reset();
    count = random() % 100;
    block = heap_ints(count);
    std::fill_n(block.get(), count, index);
  }
  EXPECT_TRUE(is_shared(blocks[0].first.get()));
  EXPECT_LE(shared_ranges().size(), mappings + 4);
}

TEST_F(SharedHeap, FreedBlocksJoinUpAndGoBackToTheSystem) {
  const int* whole = heap_ints(64 * mebibyte_of_ints).get();
  const int64_t before = shared_mebibytes_resident();
  std::vector<HeapInts> blocks(8);
  for (HeapInts& block : blocks) block = heap_ints(6 * mebibyte_of_ints);
  for (const HeapInts& block : blocks)
    for (size_t page = 0; page < 6 * mebibyte_of_ints; page += 1024) block[page] = 1;
  EXPECT_GE(shared_mebibytes_resident(), before + 40);
  for (const int index : {1, 3, 5, 7, 0, 4, 2, 6}) blocks[index].reset();
  EXPECT_LE(shared_mebibytes_resident(), before + 32);
  EXPECT_EQ(heap_ints(64 * mebibyte_of_ints).get(), whole);
}

TEST_F(SharedHeap, PastALimitOnFilesOrAddressesBlocksArePrivate) {
  for (const auto& [resource, bytes] :
       {std::pair{RLIMIT_FSIZE, rlim_t{1} << 20}, std::pair{RLIMIT_AS, rlim_t{1} << 60}}) {
    rlimit usual{};
    getrlimit(resource, &usual);
    const rlimit lower{bytes, usual.rlim_max};
    setrlimit(resource, &lower);
    const HeapInts block = heap_ints(200 * mebibyte_of_ints);
    setrlimit(resource, &usual);
    block[200 * mebibyte_of_ints - 1] = 1;
    EXPECT_FALSE(is_shared(block.get()));
  }
}

TEST_F(SharedHeap, AFileThatTakesItsDescriptorsNumberIsLeftAlone) {
  int number = -1;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd"))
    if (read_symlink(entry).string().starts_with("/memfd:plumb-arena"))
      number = std::stoi(entry.path().filename());
  ASSERT_GE(number, 0);
  const int saved = fcntl(number, F_DUPFD_CLOEXEC, 0);
  std::FILE* own = std::tmpfile();
  dup2(fileno(own), number);
  heap_ints(200 * mebibyte_of_ints)[0] = 1;
  struct stat about {};
  fstat(number, &about);
  EXPECT_EQ(about.st_size, 0);
  dup3(saved, number, O_CLOEXEC);
  close(saved);
  std::fclose(own);
}

}  // namespace
}  // namespace plumb::test
