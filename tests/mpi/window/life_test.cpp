#include <sys/resource.h>

#include <array>

#include "tests/mpi/window/fixture.hpp"

namespace plumb::test {

std::string flavor_name(const testing::TestParamInfo<int>& flavor) {
  constexpr std::array names{"Create", "Allocate",     "Dynamic",
                             "Shared", "CreateInHeap", "DynamicInHeap"};
  return names.at(flavor.index);
}

INSTANTIATE_TEST_SUITE_P(Flavor, AnyWindow,
                         testing::Values(MPI_WIN_FLAVOR_CREATE, MPI_WIN_FLAVOR_ALLOCATE,
                                         MPI_WIN_FLAVOR_DYNAMIC, MPI_WIN_FLAVOR_SHARED,
                                         MPI_WIN_FLAVOR_CREATE + even_ranks_in_heap,
                                         MPI_WIN_FLAVOR_DYNAMIC + in_heap),
                         flavor_name);

namespace {

template <class T>
T* attribute_of(MPI_Win win, int keyval) {
  T* value = nullptr;
  int found = 0;
  EXPECT_OK(MPI_Win_get_attr(win, keyval, &value, &found));
  EXPECT_EQ(found, 1);
  return value;
}

MPI_Info info_with(const char* key, const char* value) {
  MPI_Info info;
  MPI_Info_create(&info);
  MPI_Info_set(info, key, value);
  return info;
}

std::string hint_of(MPI_Win win, const char* key) {
  MPI_Info info;
  EXPECT_OK(MPI_Win_get_info(win, &info));
  std::array<char, 64> value{};
  int found = 0;
  MPI_Info_get(info, key, value.size() - 1, value.data(), &found);
  MPI_Info_free(&info);
  return value.data();
}

char* shared_base(MPI_Win win, int rank, MPI_Aint expected_bytes) {
  MPI_Aint bytes = -1;
  int unit = 0;
  char* base = nullptr;
  EXPECT_OK(MPI_Win_shared_query(win, rank, &bytes, &unit, &base));
  EXPECT_EQ(bytes, expected_bytes);
  return base;
}

TEST_P(AnyWindow, DescribesItself) {
  const IntWindow window(GetParam(), 5);
  const bool dynamic = flavor_of(GetParam()) == MPI_WIN_FLAVOR_DYNAMIC;
  EXPECT_EQ(attribute_of<int>(window.win, MPI_WIN_BASE), dynamic ? nullptr : window.data);
  EXPECT_EQ(*attribute_of<MPI_Aint>(window.win, MPI_WIN_SIZE), dynamic ? 0 : 20);
  EXPECT_EQ(*attribute_of<int>(window.win, MPI_WIN_DISP_UNIT), dynamic ? 1 : 4);
  EXPECT_EQ(*attribute_of<int>(window.win, MPI_WIN_CREATE_FLAVOR), flavor_of(GetParam()));
  EXPECT_EQ(*attribute_of<int>(window.win, MPI_WIN_MODEL), MPI_WIN_UNIFIED);

  MPI_Group group;
  EXPECT_OK(MPI_Win_get_group(window.win, &group));
  int rank = -1;
  MPI_Group_rank(group, &rank);
  EXPECT_EQ(rank, world_rank());
  MPI_Group_free(&group);
}

TEST(WindowLife, ReportsTheStandardHintsAndDropsOthers) {
  const IntWindow window(MPI_WIN_FLAVOR_CREATE, 1);
  EXPECT_EQ(hint_of(window.win, "no_locks"), "false");
  MPI_Info info = info_with("no_locks", "true");
  MPI_Info_set(info, "colour", "blue");
  MPI_Info_set(info, "same_size", "perhaps");
  EXPECT_OK(MPI_Win_set_info(window.win, info));
  MPI_Info_free(&info);
  EXPECT_EQ(hint_of(window.win, "no_locks"), "true");
  EXPECT_EQ(hint_of(window.win, "same_size"), "false");
  EXPECT_EQ(hint_of(window.win, "colour"), "");
}

std::vector<int> heard;

void note_class(MPI_Win*, int* code, ...) { heard.push_back(class_of(*code)); }

TEST(WindowLife, CallsTheApplicationsErrorHandler) {
  const IntWindow window(MPI_WIN_FLAVOR_ALLOCATE, 1);
  MPI_Errhandler handler, set;
  EXPECT_OK(MPI_Win_create_errhandler(note_class, &handler));
  EXPECT_OK(MPI_Win_set_errhandler(window.win, handler));
  EXPECT_OK(MPI_Win_get_errhandler(window.win, &set));
  EXPECT_EQ(set, handler);
  MPI_Errhandler_free(&set);
  MPI_Errhandler_free(&handler);
  EXPECT_OK(MPI_Win_call_errhandler(window.win, MPI_ERR_OTHER));
  MPI_Win_unlock_all(window.win);
  EXPECT_EQ(std::exchange(heard, {}), (std::vector{MPI_ERR_OTHER, MPI_ERR_RMA_SYNC}));
}

TEST(NodeWindow, SharedMemoryIsContiguousAndDirectlyAccessible) {
  const int last = world_size() - 1;
  char* own = nullptr;
  MPI_Win win;
  EXPECT_OK(
      MPI_Win_allocate_shared(3 * world_rank(), 1, MPI_INFO_NULL, MPI_COMM_WORLD, &own, &win));
  std::fill_n(own, 3 * world_rank(), world_rank());
  MPI_Win_fence(0, win);
  const char* expected = shared_base(win, MPI_PROC_NULL, last == 0 ? 0 : 3);
  for (int rank = 1; rank <= last; expected += 3 * rank++) {
    EXPECT_EQ(shared_base(win, rank, 3 * rank), expected);
    EXPECT_EQ(expected[3 * rank - 1], rank);
  }
  MPI_Win_free(&win);
}

TEST(NodeWindow, SharedMemoryMayBeAskedToLieOnSeparatePages) {
  MPI_Info info = info_with("alloc_shared_noncontig", "true");
  char* own = nullptr;
  MPI_Win win;
  EXPECT_OK(MPI_Win_allocate_shared(5, 1, info, MPI_COMM_WORLD, &own, &win));
  EXPECT_EQ(reinterpret_cast<uintptr_t>(own) % 4096, 0U);
  EXPECT_EQ(shared_base(win, world_rank(), 5), own);
  EXPECT_EQ(hint_of(win, "alloc_shared_noncontig"), "true");
  MPI_Win_free(&win);
  MPI_Info_free(&info);
}

TEST(NodeWindow, AnEmptyPartOfNoncontiguousSharedMemoryHasANullAddressOnEveryRank) {
  MPI_Info info = info_with("alloc_shared_noncontig", "true");
  const auto bytes_of = [](int rank) { return rank % 2 == 0 ? 0 : 8; };
  char* own = nullptr;
  MPI_Win win;
  EXPECT_OK(MPI_Win_allocate_shared(bytes_of(world_rank()), 1, info, MPI_COMM_WORLD, &own, &win));
  for (int rank = 0; rank < world_size(); ++rank)
    EXPECT_EQ(shared_base(win, rank, bytes_of(rank)) == nullptr, bytes_of(rank) == 0);
  EXPECT_EQ(own == nullptr, bytes_of(world_rank()) == 0);
  EXPECT_EQ(attribute_of<char>(win, MPI_WIN_BASE), own);
  MPI_Win_free(&win);
  MPI_Info_free(&info);
}

TEST(WindowLife, AllocatedMemoryHasTheAlignmentAskedFor) {
  MPI_Info info = info_with("mpi_minimum_memory_alignment", "1048576");
  int* own = nullptr;
  MPI_Win win;
  EXPECT_OK(MPI_Win_allocate(sizeof(int), 1, info, MPI_COMM_WORLD, &own, &win));
  EXPECT_EQ(reinterpret_cast<uintptr_t>(own) % 1048576, 0U);
  const int rank = world_rank();
  MPI_Win_fence(0, win);
  MPI_Put(&rank, 1, MPI_INT, next_rank(), 0, 1, MPI_INT, win);
  MPI_Win_fence(0, win);
  EXPECT_EQ(*own, previous_rank());
  MPI_Win_free(&win);
  MPI_Info_free(&info);
}

TEST(WindowLife, EachTargetHasItsOwnSizeAndUnit) {
  const int unit = world_rank() + 1;
  std::vector<char> own(2 * unit);
  MPI_Win win;
  MPI_Win_create(own.data(), 2 * unit, unit, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
  MPI_Win_fence(0, win);
  EXPECT_OK(MPI_Put("x", 1, MPI_CHAR, next_rank(), 1, 1, MPI_CHAR, win));
  EXPECT_CLASS(MPI_Put("y", 1, MPI_CHAR, next_rank(), 2, 1, MPI_CHAR, win), MPI_ERR_RMA_RANGE);
  MPI_Win_fence(0, win);
  EXPECT_EQ(own[unit], 'x');
  MPI_Win_free(&win);
}

TEST(WindowLife, OneRanksFailureToCreateIsEveryRanks) {
  const bool culprit = world_rank() == world_size() - 1;
  int value = 0;
  void* base = nullptr;
  MPI_Win win;
  EXPECT_CLASS(MPI_Win_create(&value, culprit ? -1 : 4, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win),
               MPI_ERR_SIZE);
  EXPECT_CLASS(
      MPI_Win_create(culprit ? nullptr : &value, 4, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win),
      MPI_ERR_BASE);
  EXPECT_CLASS(MPI_Win_allocate(4, culprit ? 0 : 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win),
               MPI_ERR_DISP);
  EXPECT_CLASS(MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, culprit ? nullptr : &win),
               MPI_ERR_ARG);
  EXPECT_CLASS(
      MPI_Win_allocate(culprit ? INT64_MAX : 4, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win),
      MPI_ERR_NO_MEM);
  EXPECT_EQ(win, MPI_WIN_NULL);
}

TEST(WindowLife, ASharedWindowNeedsOneNodeWithEnoughMemory) {
  MPI_Comm node;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  int node_size = 0;
  MPI_Comm_size(node, &node_size);
  MPI_Comm_free(&node);
  void* base = nullptr;
  MPI_Win win;
  EXPECT_CLASS(MPI_Win_allocate_shared(INT64_MAX, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win),
               node_size == world_size() ? MPI_ERR_NO_MEM : MPI_ERR_RMA_SHARED);
}

TEST(NodeWindow, MessagesStandInWhenSharedMemoryCannotBeOpened) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "UBSan needs a file descriptor of its own to check an exception's type";
#endif
  rlimit usual{};
  getrlimit(RLIMIT_NOFILE, &usual);
  const rlimit none{0, usual.rlim_max};
  if (world_rank() == world_size() - 1) setrlimit(RLIMIT_NOFILE, &none);
  const IntWindow window(MPI_WIN_FLAVOR_ALLOCATE, 1);
  setrlimit(RLIMIT_NOFILE, &usual);
  const int value = 7;
  MPI_Win_fence(0, window.win);
  MPI_Put(&value, 1, MPI_INT, next_rank(), 0, 1, MPI_INT, window.win);
  MPI_Win_fence(0, window.win);
  EXPECT_EQ(*window.data, 7);
}

TEST(WindowLife, OutlivesItsCommunicatorAndIsOutlivedByItsRequests) {
  MPI_Comm reversed;
  MPI_Comm_split(MPI_COMM_WORLD, 0, -world_rank(), &reversed);
  int own = world_rank(), fetched = -1;
  MPI_Win win;
  MPI_Win_create(&own, sizeof own, 1, MPI_INFO_NULL, reversed, &win);
  MPI_Comm_free(&reversed);
  MPI_Request request;
  MPI_Win_lock_all(0, win);
  MPI_Rget(&fetched, 1, MPI_INT, 0, 0, 1, MPI_INT, win, &request);
  EXPECT_OK(MPI_Win_free(&win));
  EXPECT_OK(MPI_Wait(&request, MPI_STATUS_IGNORE));
  EXPECT_EQ(fetched, world_size() - 1);
}

TEST(WindowLife, DeleteCallbacksRunAfterTheLastAccess) {
  int own = 0, seen = 0, keyval;
  MPI_Win win;
  MPI_Win_create(&own, sizeof own, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  MPI_Win_delete_attr_function* look = [](MPI_Win dying, int, void* into, void*) {
    *static_cast<int*>(into) = *attribute_of<int>(dying, MPI_WIN_BASE);
    return MPI_SUCCESS;
  };
  MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, look, &keyval, nullptr);
  MPI_Win_set_attr(win, keyval, &seen);
  MPI_Win_free_keyval(&keyval);
  const int value = 9;
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, next_rank(), 0, win);
  MPI_Put(&value, 1, MPI_INT, next_rank(), 0, 1, MPI_INT, win);
  MPI_Win_unlock(next_rank(), win);
  MPI_Win_free(&win);
  EXPECT_EQ(seen, 9);
}

}  // namespace
}  // namespace plumb::test
