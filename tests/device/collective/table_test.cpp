#include <map>

#include "device/core/error.hpp"
#include "tests/device/collective/support.hpp"

namespace plumb::test {
namespace {

// A device's tables with no device round them.
struct Tables {
  explicit Tables(const Settings& settings = {}) : tables(settings, ledger, directory) {}

  std::string chosen(const Shape& shape, Collective collective, size_t bytes,
                     bool commutes = true) {
    const Reduction reduction{.commutative = commutes};
    const Call call{.collective = collective, .bytes = bytes, .reduction = &reduction};
    return tables.intern(shape)->choose(call).name();
  }

  Ledger ledger;
  Directory directory{make_ref<Job>(1, 1, 1), 0};
  AlgorithmTables tables;
};

constexpr Shape six_together{6, 1, 6, 6};

std::string complaint_about(const char* name, const std::string& value) {
  try {
    const Tables tables(Settings().set(name, value));
  } catch (const Error& error) {
    return error.fault() == Fault::setting ? error.what() : "another fault";
  }
  return "";
}

TEST(Overrides, ChooseByRangeAndRadixInAnyLetterCase) {
  Tables tables(Settings().set("PLUMB_ALLREDUCE", "Flat@..1K, reduce_bcast:3 @ 1k..1M ,RING"));
  EXPECT_EQ(tables.chosen(six_together, Collective::allreduce, 1024), "flat");
  EXPECT_EQ(tables.chosen(six_together, Collective::allreduce, 1025), "reduce_bcast:3");
  EXPECT_EQ(tables.chosen(six_together, Collective::allreduce, 1 << 21), "ring");
  EXPECT_EQ(tables.chosen(six_together, Collective::reduce, 8), "flat");
}

TEST(Overrides, GiveWayWhereTheyCannotServe) {
  Tables tables(
      Settings().set("PLUMB_ALLREDUCE", "ring").set("PLUMB_ALLGATHER", "recursive_doubling"));
  EXPECT_EQ(tables.chosen(six_together, Collective::allreduce, 8), "ring");
  EXPECT_EQ(tables.chosen(six_together, Collective::allreduce, 8, false), "flat");
  EXPECT_EQ(tables.chosen(Shape::spread(8), Collective::allgather, 1 << 30), "recursive_doubling");
  EXPECT_EQ(tables.chosen(Shape::spread(6), Collective::allgather, 1 << 30), "ring");
}

TEST(Overrides, AreRefusedWithTheCause) {
  EXPECT_EQ(complaint_about("PLUMB_SCAN", "rin\x1b"),
            "PLUMB_SCAN=rin\\x1b: \"rin\\x1b\" is no algorithm for scan; the valid ones are "
            "recursive_doubling, chain");
  const std::pair<std::string, const char*> cases[] = {
      {"knomial:1", "from 2 to 1024"},        {"knomial:99999999999999999999", "from 2 to 1024"},
      {"chain:4", "takes no radix"},          {"chain,", "is no algorithm"},
      {"chain@4K", "not a range of bytes"},   {"chain@2M..1M", "not a range of bytes"},
      {"chain@-1..", "not a range of bytes"}, {"chain@..99999999999G", "not a range of bytes"},
  };
  for (const auto& [value, cause] : cases)
    EXPECT_NE(complaint_about("PLUMB_BCAST", value).find(cause), std::string::npos) << value;
}

TEST(Overrides, ExistForEveryCollective) {
  for (size_t index = 0; index < tabled_collectives; ++index) {
    std::string name = "PLUMB_";
    for (const char letter : name_of(static_cast<Collective>(index)))
      name += static_cast<char>(std::toupper(letter));
    EXPECT_NE(complaint_about(name.c_str(), "none").find("the valid ones"), std::string::npos);
  }
}

TEST(Tuning, ComesBetweenOverridesAndTheBuiltInRules) {
  Tables tables(Settings().set("PLUMB_ALLREDUCE", "flat@..8"));
  const uint64_t untuned = tables.tables.fingerprint();
  const Rule rules[] = {{Collective::allreduce, &algorithms::allreduce_ring, {0, 64}, {6, 6}}};
  tables.tables.add_tuning(rules);
  EXPECT_NE(tables.tables.fingerprint(), untuned);
  EXPECT_EQ(tables.chosen(six_together, Collective::allreduce, 8), "flat");
  EXPECT_EQ(tables.chosen(six_together, Collective::allreduce, 64), "ring");
  EXPECT_EQ(tables.chosen(six_together, Collective::allreduce, 65), "flat");
  EXPECT_EQ(tables.chosen(Shape::spread(5), Collective::allreduce, 64), "recursive_doubling");
}

TEST(Rules, ThatAskForQuickKernelCopiesApplyOnlyThere) {
  const Reduction reduction;
  const Call call{.collective = Collective::allreduce, .bytes = 1 << 20, .reduction = &reduction};
  for (const bool quick : {false, true}) {
    const Conditions conditions{
        {.cross_process_copy = true, .quick_kernel_copy = quick, .wide_lanes = true}};
    EXPECT_EQ(deciding_rule(built_in_rules(), {2, 1, 2, 2}, conditions, call)->algorithm->name,
              quick ? "direct" : "pipelined");
  }
}

TEST(Registry, NamesAreDistinctAndTheLastResortIsReproducible) {
  for (size_t index = 0; index < tabled_collectives; ++index) {
    const auto collective = static_cast<Collective>(index);
    EXPECT_EQ(last_resort(collective).algorithm->reproducible, reductions.has(collective));
    for (const Algorithm* algorithm : registry())
      EXPECT_EQ(find_algorithm(collective, algorithm->name) == algorithm,
                algorithm->serves.has(collective));
  }
  for (const Rule& rule : built_in_rules())
    EXPECT_EQ(rule.collectives.bits() & ~rule.algorithm->serves.bits(), 0U) << rule.algorithm->name;
}

TEST(AlgorithmTables, AreSharedByShapeAndOnlyAFewIdleOnesAreKept) {
  Tables tables;
  const Ref<const AlgorithmTable> held = tables.tables.intern(six_together);
  for (int ranks = 1; ranks <= 100; ++ranks) tables.tables.intern(Shape::spread(ranks));
  EXPECT_EQ(tables.tables.intern(six_together), held);
  EXPECT_LE(tables.ledger.live(Resource::algorithm_table), 10);
  tables.tables.trim();
  EXPECT_EQ(tables.ledger.live(Resource::algorithm_table), 1);
}

void expect_shape_and_leaders_of_a_walk(const RankMap& processes, const Directory& directory) {
  std::map<int, int> sizes;
  std::vector<int> leaders;
  for (int rank = 0; rank < processes.size(); ++rank)
    if (sizes[directory.own_job().node_of(processes[rank])]++ == 0) leaders.push_back(rank);
  Shape walked{processes.size(), static_cast<int>(sizes.size()), processes.size(), 0};
  for (const auto& [node, size] : sizes) {
    walked.least_per_node = std::min(walked.least_per_node, size);
    walked.most_per_node = std::max(walked.most_per_node, size);
  }
  Ledger ledger;
  const Ref<ConnectionTable> members = make_ref<ConnectionTable>(ledger, processes);
  EXPECT_TRUE(Shape::of(*members, directory) == walked &&
              Hierarchy::of(*members, directory, 0).leaders() == RankMap(leaders))
      << processes.size() << " from " << processes.offset() << " by " << processes.stride();
}

TEST(Shapes, OfStridedTablesEqualThoseFoundByAWalk) {
  constexpr int job_size = 22;
  for (const int per_node : {1, 4, 5}) {
    const Directory directory(make_ref<Job>(1, job_size, per_node), 0);
    for (int first = 0; first < job_size; ++first)
      for (const int stride : {-6, -3, -2, -1, 1, 2, 3, 4, 7})
        for (int size = 1, last = first; last >= 0 && last < job_size; ++size, last += stride)
          expect_shape_and_leaders_of_a_walk(RankMap(size, first, stride), directory);
  }
}

TEST(Shapes, CountAnotherJobAsAnotherNode) {
  Directory directory(make_ref<Job>(1, 2, 2), 0);
  directory.add(make_ref<Job>(2, 3, 3));
  Ledger ledger;
  const Ref<ConnectionTable> members = make_ref<ConnectionTable>(ledger, RankMap(5, 0));
  EXPECT_TRUE(Shape::of(*members, directory) == (Shape{5, 2, 2, 3}));
}

}  // namespace
}  // namespace plumb::test
