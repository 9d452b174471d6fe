#include "tests/mpi/file/fixture.hpp"

namespace plumb::test {
namespace {

using Words = std::vector<uint32_t>;

// Lustre's lov_user_md_v1, on a little-endian machine.
Words plain_layout(uint32_t stripe_bytes, uint32_t stripes) {
  return {0x0BD10BD0, 1, 0, 0, 0, 0, stripe_bytes, 0xFFFF0000 | stripes};
}

Words composite_layout(const std::vector<Words>& parts) {
  const auto count = static_cast<uint32_t>(parts.size());
  Words words{0x0BD60BD0, 32 + 80 * count, 1, count << 16, 0, 0, 0, 0};
  for (uint32_t index = 0; index < count; ++index)
    words.insert(words.end(), {index, 0, 0, 0, 0, 0, 32 + 48 * count + 32 * index, 32, 0, 0, 0, 0});
  for (const Words& part : parts) words.insert(words.end(), part.begin(), part.end());
  return words;
}

using Striping = FileTest;

TEST_F(Striping, HintsGoToLustreOnceAndOnlyWhereTheFileMayBeNew) {
  const Hints hints{{"striping_unit", "131072"}, {"striping_factor", "6"}};
  open(for_update, hints);
  disk.file_system = lustre;
  open(MPI_MODE_RDWR, hints);
  open(for_update);
  EXPECT_TRUE(disk.layouts_set.empty());

  open(for_update, hints);
  open(for_update, {{"striping_unit", "1000"}, {"striping_factor", "-1"}});
  const std::vector asked{plain_layout(131072, 6), plain_layout(0, 0xFFFF)};
  EXPECT_EQ(disk.layouts_set, rank == 0 ? asked : std::vector<Words>());
}

TEST_F(Striping, TheLayoutThatAFileHasOverridesTheHints) {
  disk.file_system = lustre;
  const Words composite = composite_layout({plain_layout(65536, 1), plain_layout(4 << 20, 8)});
  const std::tuple<Words, const char*, const char*> cases[] = {
      {plain_layout(1 << 20, 4), "1048576", "4"},
      {plain_layout(1 << 20, 0xFFFF), "1048576", ""},
      {composite, "4194304", "8"},
      {Words(composite.begin(), composite.end() - 1), "", ""},
      {Words(composite.begin(), composite.begin() + 12), "", ""},
      {Words(8, 7), "", ""},
      {{}, "", ""}};
  for (const auto& [layout, unit, factor] : cases) {
    disk.layout = layout;
    open(for_update, {{"striping_unit", "131072"}, {"striping_factor", "6"}});
    EXPECT_EQ(hint("striping_unit"), unit);
    EXPECT_EQ(hint("striping_factor"), factor);
  }
}

TEST_F(Striping, BuffersAreWholeStripesAndAggregatorsKeepTheirServers) {
  struct Case {
    const char *unit, *factor, *buffer, *aligned_buffer;
    int aggregators_of_five;
  };
  for (const Case& each :
       {Case{"1048576", "4", "1048576", "1048576", 4},
        Case{"4194304", "9", "1048576", "4194304", 3},
        Case{"1048576", "7", "1048576", "1048576", 5}, Case{"65536", "2", "200000", "196608", 4},
        Case{"1073741824", "2", "200000", "200000", 5}}) {
    open(for_update, {{"striping_unit", each.unit},
                      {"striping_factor", each.factor},
                      {"cb_buffer_size", each.buffer}});
    EXPECT_EQ(hint("cb_buffer_size"), each.aligned_buffer);
    EXPECT_TRUE(ranks != 5 || hint("cb_nodes") == std::to_string(each.aggregators_of_five));
  }
}

TEST_F(Striping, EachAggregatorsWriteStartsAStripe) {
  disk.file_system = lustre;
  disk.stripe_bytes = 3 * 65536;
  disk.layout = plain_layout(disk.stripe_bytes, 2);
  disk.writes_within_a_stripe = 0;
  open();
  interleave();
  const Ints own = sequence(100000, rank, ranks);
  EXPECT_OK(MPI_File_write_all(file, own.data(), 100000, MPI_INT, &status));
  EXPECT_EQ(disk.writes_within_a_stripe, 0);
  EXPECT_GE(sum_over_ranks(disk.writes), std::min(ranks, 2));
  EXPECT_EQ(contents(), sequence(100000 * ranks));
}

}  // namespace
}  // namespace plumb::test
