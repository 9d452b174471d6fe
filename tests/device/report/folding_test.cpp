#include <gtest/gtest.h>

#include <algorithm>

#include "device/core/error.hpp"
#include "src/audit/report/failure_report.hpp"
#include "src/audit/report/hang_report.hpp"
#include "src/audit/report/wording.hpp"

namespace plumb::audit {
namespace {

Frame own_frame(int line) { return {"/home/app", "", 0, "f", "/home/app.c", line}; }

TEST(Folding, SystemHeadersAndLibrariesGiveWayToTheUsersLines) {
  const auto header = [](const char* name) {
    return Frame{"/home/app", "", 0, name, "/usr/include/boost/mpi.hpp", 1};
  };
  const auto library = [](const char* name) { return Frame{"/usr/lib/libx.so", "", 1, name}; };
  EXPECT_EQ(stack_lines("in ", {library("a"), library("b"), header("c"), header("d"), own_frame(1),
                                library("e"), library("g"), own_frame(2), library("h")}),
            "      in a (libx.so+0x1)\n      called from d (mpi.hpp:1), from f (app.c:1), from g "
            "(libx.so+0x1), from f (app.c:2)\n");
}

TEST(Folding, ALongStackKeepsTheFrameThatTellsItFromAnother) {
  Stack stack;
  for (int line = 1; line <= 40; ++line) stack.push_back(own_frame(line));
  Group other{{.stack = stack}, {}};
  other.first.stack[19].line = 99;
  const std::string text = stack_lines("in ", stack, {&other, 1});
  EXPECT_TRUE(text.ends_with("(line 5), ..., from f (app.c:20), ..., from f (app.c:40)\n")) << text;
}

TEST(Folding, AQuarterOfAMillionRanksInManyPlacesFitOneScreen) {
  constexpr int size = 262144;
  Findings places;
  for (int place = 0; place < 512; ++place) {
    Tally tally{size / 512};
    tally.ranks = RankSet({{place, 1, 512, size / 512}}, 0);
    places.add({hang_kind::running, "", "", {{"/no/such/app", "", static_cast<uint64_t>(place)}}},
               tally);
  }
  const std::string status = whereabouts(places, size);
  EXPECT_LE(std::ranges::count(status, '\n'), 24) << status;
  EXPECT_EQ(status.find("leaves out"), std::string::npos) << status;

  std::vector<RankFailure> failures;
  failures.reserve(1024);
  for (int rank = 0; rank < 1024; ++rank)
    failures.push_back(
        {rank, fmt::format("dest is {}", rank), {{.stack = {own_frame(1 + rank % 9)}}}});
  EXPECT_LE(std::ranges::count(failure_report(failures), '\n'), 24);
}

}  // namespace
}  // namespace plumb::audit
