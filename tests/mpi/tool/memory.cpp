#include <cstring>

#include "plumb/audit.h"
#include "tests/support/mpi_test.hpp"

namespace plumb::test {
namespace {

int allocate_aligned(const char* alignment, void** base) {
  MPI_Info info;
  MPI_Info_create(&info);
  MPI_Info_set(info, "mpi_minimum_memory_alignment", alignment);
  const int code = MPI_Alloc_mem(100, info, base);
  MPI_Info_free(&info);
  return code;
}

TEST(AllocMem, HonoursTheAlignmentHint) {
  for (const size_t alignment : {1, 256, 1 << 20}) {
    void* base = nullptr;
    EXPECT_OK(allocate_aligned(std::to_string(alignment).c_str(), &base));
    EXPECT_EQ(reinterpret_cast<uintptr_t>(base) % alignment, 0);
    std::memset(base, 1, 100);
    EXPECT_OK(MPI_Free_mem(base));
  }
}

TEST(AllocMem, RefusesBadArgumentsAndKeepsCount) {
  void* base = nullptr;
  for (const char* alignment : {"0", "48", "-8", "page"})
    EXPECT_CLASS(allocate_aligned(alignment, &base), MPI_ERR_INFO_VALUE);
  EXPECT_CLASS(MPI_Alloc_mem(-1, MPI_INFO_NULL, &base), MPI_ERR_ARG);
  EXPECT_CLASS(MPI_Alloc_mem(1, MPI_INFO_NULL, nullptr), MPI_ERR_ARG);
  EXPECT_CLASS(MPI_Free_mem(&base), MPI_ERR_BASE);

  EXPECT_OK(MPI_Alloc_mem(0, MPI_INFO_NULL, &base));
  EXPECT_EQ(plumb_live_objects(PLUMB_MEMORY_BLOCK), 1);
  EXPECT_OK(MPI_Free_mem(base));
  EXPECT_CLASS(MPI_Free_mem(base), MPI_ERR_BASE);
  EXPECT_EQ(plumb_live_objects(PLUMB_MEMORY_BLOCK), 0);
}

// Sanitizers end the process on a request that cannot be met.
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
TEST(AllocMem, ReportsExhaustion) {
  void* base = nullptr;
  EXPECT_CLASS(MPI_Alloc_mem(MPI_Aint{1} << 60, MPI_INFO_NULL, &base), MPI_ERR_NO_MEM);
}
#endif

}  // namespace
}  // namespace plumb::test
