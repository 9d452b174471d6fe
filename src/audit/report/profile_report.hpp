#pragma once

#include "src/audit/report/profile.hpp"

namespace plumb::audit {

// A job's merged profile, ready to be read.
struct ProfileReport {
  // The calls of one function from one line on one communicator, whatever their callers.
  struct Line {
    // "MPI_Send in main (ring.c:12)".
    std::string text() const;

    std::string call;
    // Empty for a call that has none.
    std::string communicator;
    // One frame, or none if it is not known.
    Stack place;
    SiteSums sums;
    // The costliest first.
    std::vector<std::pair<Stack, SiteSums>> stacks;
  };
  struct Advice {
    // Such as "late_rank".
    const char* kind;
    std::string text;
  };

  ProfileReport(Profile merged, int job_size);

  // One screen.
  std::string text() const;
  std::string json() const;
  // A page that needs no other file.
  std::string html() const;

  // Rank 0's command line.
  std::string command;
  int ranks;
  // Its sites have become the lines.
  Profile profile;
  RankSums total;
  // The costliest first.
  std::vector<Line> lines;
  std::vector<Advice> advice;
};

// For each plain cause that the report shows, what to try.
std::vector<ProfileReport::Advice> advice_on(const ProfileReport& report);

// "1.25 s", "310 ms" or "4.10 us".
std::string time_text(uint64_t nanoseconds);
// "12.5%".
std::string percent_text(uint64_t part, uint64_t whole);

}  // namespace plumb::audit
