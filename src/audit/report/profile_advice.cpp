// Each rule gives its line, or an empty text.
#include <fmt/core.h>

#include <algorithm>

#include "src/audit/report/profile_report.hpp"
#include "src/audit/report/wording.hpp"

namespace plumb::audit {
namespace {

uint64_t for_each_rank(uint64_t count, const SiteSums& sums) {
  return count / std::max<int64_t>(sums.ranks.size(), 1);
}

// It costs a twentieth of the run, and three times what the next rank does. What is shorter than a
// turn on a processor may be chance.
std::string late_rank_advice(const ProfileReport& report) {
  constexpr uint64_t least_time = 20'000'000;
  const std::vector<Causes::Cause> causes = report.profile.causes.sorted();
  if (causes.empty() || causes[0].time < std::max(report.total.run / 20, least_time) ||
      (causes.size() > 1 && causes[0].time < 3 * causes[1].time))
    return "";
  return fmt::format(
      "rank {} is late, which costs {} of the run; give it less work, or see what else runs on its "
      "core",
      causes[0].rank, percent_text(causes[0].time, report.total.run));
}

// 10,000 on each rank, and 1,000 a second.
std::string tiny_messages_advice(const ProfileReport& report) {
  constexpr uint64_t largest_tiny = 256;
  const uint64_t many = std::max<uint64_t>(10'000, report.total.run / report.ranks / 1'000'000);
  for (const ProfileReport::Line& line : report.lines) {
    const SiteSums& sums = line.sums;
    if (for_each_rank(sums.messages, sums) < many) continue;
    const uint64_t bytes = std::max(sums.bytes_sent, sums.bytes_received) / sums.messages;
    if (bytes <= largest_tiny)
      return fmt::format("{} sends {} messages of about {}; pack them into fewer", line.text(),
                         sums.messages, counted(bytes, "byte"));
  }
  return "";
}

std::string loop_advice(const ProfileReport& report, std::string_view noun,
                        std::initializer_list<std::string_view> calls) {
  constexpr uint64_t many = 100;
  for (const ProfileReport::Line& line : report.lines) {
    const uint64_t made = for_each_rank(line.sums.calls, line.sums);
    if (made >= many && !line.place.empty() && std::ranges::count(calls, line.call) != 0)
      return fmt::format("{} makes {} on each rank; make one before the loop, and keep it",
                         line.text(), counted(made, noun));
  }
  return "";
}

std::string on_ranks(const RankSet& ranks, std::string_view advice) {
  return ranks.empty() ? "" : fmt::format("on {}, {}", listed("rank", ranks), advice);
}

}  // namespace

std::vector<ProfileReport::Advice> advice_on(const ProfileReport& report) {
  std::vector<ProfileReport::Advice> advice{
      {"late_rank", late_rank_advice(report)},
      {"tiny_messages", tiny_messages_advice(report)},
      {"communicator_in_loop",
       loop_advice(
           report, "communicator",
           {"MPI_Comm_dup", "MPI_Comm_dup_with_info", "MPI_Comm_idup", "MPI_Comm_idup_with_info",
            "MPI_Comm_split", "MPI_Comm_split_type", "MPI_Comm_create", "MPI_Comm_create_group",
            "MPI_Comm_create_from_group", "MPI_Cart_create", "MPI_Cart_sub", "MPI_Graph_create",
            "MPI_Dist_graph_create", "MPI_Dist_graph_create_adjacent", "MPI_Intercomm_create",
            "MPI_Intercomm_create_from_groups", "MPI_Intercomm_merge"})},
      {"datatype_in_loop", loop_advice(report, "datatype", {"MPI_Type_commit"})},
      {"shared_cores",
       on_ranks(report.profile.on_shared_cores,
                "cores are shared, so ranks wait for their turns; start no more ranks than cores")},
      {"tcp", on_ranks(report.profile.on_sockets,
                       "messages between hosts fall back to TCP; `plumb info` lists the providers "
                       "that libfabric has")}};
  std::erase_if(advice, [](const ProfileReport::Advice& each) { return each.text.empty(); });
  return advice;
}

}  // namespace plumb::audit
