#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "device/core/error.hpp"
#include "device/simulation/simulation.hpp"
#include "src/audit/report/leak_report.hpp"
#include "src/audit/report/merge.hpp"

namespace plumb::audit {
namespace {

Subject leak_at(const char* kind, uint64_t offset) {
  return {kind, "MPI_Make", "", {{"/no/such/app", "", offset}}};
}

struct Merged {
  Findings findings;
  // Bytes that rank 0 has, and peers that it keeps state for.
  size_t root_bytes = 0;
  size_t root_peers = 0;
};

Task merge_on(SimulatedRank& rank, Findings findings, Merged& merged) {
  Operation operation(rank.device().job_view(), Operation::nonblocking);
  co_await merge_reports(Team(operation), findings);
  EXPECT_TRUE(rank.rank() == 0 || findings.empty());
  if (rank.rank() == 0)
    merged = {findings, findings.encode().size(), rank.device().connections().peers().size()};
}

Merged merge_job(int size, const std::function<void(int, Findings&)>& find) {
  Merged merged;
  Simulation simulation(make_ref<Job>(1, size, 64), {.jitter = 500});
  simulation.start();
  simulation.finalize([&](SimulatedRank& rank) {
    Findings findings;
    find(rank.rank(), findings);
    return merge_on(rank, std::move(findings), merged);
  });
  return merged;
}

void leak_everywhere_and_once(int rank, Findings& findings) {
  findings.add(leak_at("communicator", 0x10), Tally::on(rank, 3));
  if (rank == 77) findings.add(leak_at("group", 0x20), Tally::on(rank));
}

// SIMULATED_RANKS=262144 runs it at full scale.
TEST(Merge, TheReportAndRankZerosMemoryDoNotGrowWithTheJob) {
  const char* asked = std::getenv("SIMULATED_RANKS");
  const int size = asked ? std::stoi(asked) : 1024;
  const Merged small = merge_job(128, leak_everywhere_and_once);
  const Merged large = merge_job(size, leak_everywhere_and_once);
  const std::string text = LeakReport(large.findings, size).text();
  EXPECT_EQ(text, fmt::format("plumb: {} leaks at finalize, in a job of {} ranks\n"
                              "  {} communicators on ranks 0-{} (3 each)\n"
                              "      MPI_Make in app+0x10\n"
                              "  1 group on rank 77\n"
                              "      MPI_Make in app+0x20\n",
                              3 * size + 1, size, 3 * size, size - 1));
  // The count and the range take a byte more for each factor of 128.
  EXPECT_LE(large.root_bytes, small.root_bytes + 4);
  EXPECT_LE(large.root_peers, 4 * std::bit_width(static_cast<unsigned>(size)));
  if (asked)
    fmt::print("{}rank 0 has {} bytes of findings and {} peers; at 128 ranks, {} and {}\n", text,
               large.root_bytes, large.root_peers, small.root_bytes, small.root_peers);
}

TEST(Merge, EveryRankIsHeardAtAnySize) {
  for (int size = 1; size <= 13; ++size) {
    const Merged merged = merge_job(size, [](int rank, Findings& findings) {
      if (rank % 4 != 2) findings.add(leak_at("op", 1), Tally::on(rank, rank + 1));
    });
    const Tally& tally = merged.findings.groups().at(leak_at("op", 1));
    std::vector<int> ranks;
    uint64_t count = 0;
    for (int rank = 0; rank < size; ++rank)
      if (rank % 4 != 2) count += ranks.emplace_back(rank) + 1;
    EXPECT_TRUE(tally.ranks == RankSet::of(ranks)) << size;
    EXPECT_EQ(tally.count, count);
    EXPECT_EQ(tally.each, size == 1 ? 1 : 0);
  }
}

TEST(Merge, TooManyStacksArePooledWithoutLosingCountsOrOtherKinds) {
  constexpr size_t limit = Findings::most_groups_of_a_kind;
  const Merged merged = merge_job(3, [](int rank, Findings& findings) {
    for (size_t site = 0; site < limit / 2; ++site)
      findings.add(leak_at("datatype", site * 3 + rank), Tally::on(rank, 2));
    if (rank == 2) findings.add(leak_at("window", 1), Tally::on(rank));
  });
  EXPECT_EQ(merged.findings.groups().size(), limit + 2);
  EXPECT_EQ(merged.findings.groups().at(Findings::overflow("datatype")).count, limit);
  const std::string text = LeakReport(merged.findings, 3).text();
  EXPECT_TRUE(text.starts_with(fmt::format("plumb: {} leaks", 3 * limit + 1))) << text;
  EXPECT_NE(text.find("1 window on rank 2"), std::string::npos) << text;
  EXPECT_NE(text.find("smaller groups; PLUMB_LEAKS_JSON"), std::string::npos) << text;
  EXPECT_LE(std::count(text.begin(), text.end(), '\n'), 30);
}

TEST(Merge, CutFindingsAreRefused) {
  Findings findings;
  findings.add(leak_at("op", 300), Tally::on(5));
  const std::string bytes = findings.encode();
  for (size_t length = 1; length < bytes.size(); ++length)
    EXPECT_THROW(Findings().add_encoded(bytes.substr(0, length)), Error) << length;
}

}  // namespace
}  // namespace plumb::audit
