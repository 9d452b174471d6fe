#include <gtest/gtest.h>

#include <bit>
#include <cstdlib>
#include <fstream>

#include "device/core/error.hpp"
#include "device/simulation/simulation.hpp"
#include "src/audit/report/merge.hpp"
#include "src/audit/report/profile_report.hpp"

namespace plumb::audit {
namespace {

constexpr uint64_t second = 1'000'000'000;

Subject site_at(uint64_t offset) {
  return {"", "MPI_Sendrecv", "MPI_COMM_WORLD", {{"/no/such/app", "", offset}}};
}

// It talks to the next rank and to a far one. It waits mostly for rank 77, and a little for the
// next, so that every rank is a cause.
Profile profile_of(int rank, int size) {
  const int width = Profile::ranks_per_bin(size);
  Profile profile;
  SiteSums& site = profile.sites[site_at(0x10)];
  site = {.calls = 10, .messages = 10, .bytes_sent = 80, .time = 2 * second, .waiting = second};
  for (const Causes::Cause& cause :
       {Causes::Cause{77, second / 10 * 9}, {(rank + 1) % size, second / 10}}) {
    site.causes.add(cause);
    profile.causes.add(cause);
    profile.bins[cause.rank / width].caused += cause.time;
  }
  for (const int distance : {1, size / 4})
    profile.traffic[{rank / width, (rank + distance) % size / width}].add({5, 40});
  profile.sizes[4].messages = 10;
  profile.add_rank(rank, size, {rank == 77 ? 5 * second : 4 * second, 2 * second, second});
  return profile;
}

struct Merged {
  Profile profile;
  size_t root_bytes = 0;
  size_t root_peers = 0;
};

Task merge_on(SimulatedRank& rank, Merged& merged) {
  Profile profile = profile_of(rank.rank(), rank.world().size());
  Operation operation(rank.device().job_view(), Operation::nonblocking);
  co_await merge_reports(Team(operation), profile);
  if (rank.rank() == 0)
    merged = {profile, profile.encode().size(), rank.device().connections().peers().size()};
}

Merged merge_job(int size) {
  Merged merged;
  Simulation simulation(make_ref<Job>(1, size, 64), {.jitter = 500});
  simulation.start();
  simulation.finalize([&](SimulatedRank& rank) { return merge_on(rank, merged); });
  return merged;
}

// SIMULATED_RANKS=262144 runs it at full scale.
TEST(ProfileMerge, RankZerosMemoryDoesNotGrowWithTheJob) {
  const char* asked = std::getenv("SIMULATED_RANKS");
  const int size = asked ? std::stoi(asked) : 1024;
  const Merged small = merge_job(256);
  const Merged large = merge_job(size);
  // Sums take a byte more for each factor of 128, and the lists of causes are more or less full.
  EXPECT_LE(large.root_bytes, small.root_bytes * 3 / 2);
  EXPECT_EQ(large.profile.bins.size(), small.profile.bins.size());
  EXPECT_LE(large.root_peers, 4 * std::bit_width(static_cast<unsigned>(size)));

  const ProfileReport report(large.profile, size);
  EXPECT_EQ(report.lines.at(0).sums.calls, 10 * size);
  EXPECT_EQ(report.lines.at(0).sums.ranks.text(), fmt::format("0-{}", size - 1));
  const std::string text = report.text();
  EXPECT_NE(text.find("from 40.0% on rank 77 to 50.0% on rank 0"), std::string::npos) << text;
  EXPECT_NE(text.find(fmt::format("Rank 77 kept ranks 0-{} ", size - 1)), std::string::npos);
  if (asked)
    fmt::print("{}rank 0 has {} bytes and {} peers; at 256 ranks, {} and {}\n", text,
               large.root_bytes, large.root_peers, small.root_bytes, small.root_peers);
}

// A sample of the ranks stands for all. With PAGE set, it writes the page there.
TEST(ProfileMerge, AHundredThousandRanksAreBinned) {
  constexpr int size = 100'000;
  constexpr int sampled = 100;
  Profile all;
  for (int rank = 77; rank < size; rank += sampled)
    all.add_encoded(profile_of(rank, size).encode());
  EXPECT_EQ(all.bins.size(), Profile::most_bins);
  EXPECT_EQ(all.total().caused, all.total().waiting);
  const Causes::Cause first = all.causes.sorted().at(0);
  const uint64_t waiting = all.total().waiting;
  EXPECT_EQ(first.rank, 77);
  EXPECT_LE(first.time, waiting / 10 * 9);
  EXPECT_GE(first.time, waiting / 10 * 9 - waiting / Profile::most_causes);
  if (const char* path = std::getenv("PAGE"))
    std::ofstream(path) << ProfileReport(all, size).html();
}

TEST(ProfileMerge, TooManySitesArePooledWithoutLosingCountsOrTheCostliest) {
  Profile all;
  for (int rank = 0; rank < 3; ++rank) {
    Profile own;
    for (uint64_t offset = rank; offset < 2 * Profile::most_sites; offset += 3)
      own.sites[site_at(offset)] = {.calls = 1, .time = offset};
    own.add_rank(rank, 3, {});
    all.add_encoded(own.encode());
  }
  EXPECT_EQ(all.sites.size(), Profile::most_sites + 1);
  EXPECT_EQ(all.sites.at({.call = "MPI_Sendrecv"}).calls, Profile::most_sites);
  EXPECT_TRUE(all.sites.contains(site_at(Profile::most_sites)));
}

TEST(ProfileMerge, ALineWithAFileForEachRankKeepsItsPlace) {
  constexpr int size = 3 * Profile::most_sites;
  Subject site = site_at(0x10);
  Profile all;
  for (int rank = 0; rank < size; ++rank) {
    Profile own;
    site.detail = fmt::format("file \"out.{}\"", rank);
    own.sites[site] = {.calls = 1};
    own.add_rank(rank, size, {});
    all.add_encoded(own.encode());
  }
  site.detail = "many files";
  EXPECT_EQ(all.sites.size(), 1);
  EXPECT_EQ(all.sites.at(site).calls, size);
}

TEST(ProfileMerge, ACutProfileIsRefused) {
  const std::string bytes = profile_of(5, 100).encode();
  for (size_t length = 0; length < bytes.size(); ++length)
    EXPECT_THROW(Profile().add_encoded(bytes.substr(0, length)), Error) << length;
}

}  // namespace
}  // namespace plumb::audit
