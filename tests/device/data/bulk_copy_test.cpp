#include "device/data/bulk_copy.hpp"

#include <gtest/gtest.h>

#include <vector>

namespace plumb::test {
namespace {

TEST(BulkCopy, MovesExactlyItsBytesAtEveryAlignment) {
  std::vector<std::byte> source(least_bulk_copy + 256);
  for (size_t index = 0; index < source.size(); ++index)
    source[index] = static_cast<std::byte>(index % 251 + 1);
  for (const bool is_of_vast : {false, true}) {
    for (ptrdiff_t to = 0; to < 65; ++to) {
      for (const ptrdiff_t from : {0, 1, 16, 37}) {
        const size_t bytes = least_bulk_copy + (7 * to + from) % 130;
        std::vector<std::byte> target(source.size());
        std::vector<std::byte> expected = target;
        std::copy_n(source.begin() + from, bytes, expected.begin() + to);
        bulk_copy(&target[to], &source[from], bytes, is_of_vast);
        ASSERT_TRUE(target == expected) << bytes << " bytes from " << from << " to " << to;
      }
    }
  }
}

}  // namespace
}  // namespace plumb::test
