#include "device/core/text.hpp"
#include "profile_page.hpp"
#include "src/audit/report/json.hpp"
#include "src/audit/report/profile_report.hpp"

namespace plumb::audit {
namespace {

Json json_cause(const Causes::Cause& cause) {
  Json json{{"rank", cause.rank}, {"waiting_ns", cause.time}, {"indirect_ns", cause.indirect}};
  if (!cause.waiters.empty()) json["waiters"] = json_set(cause.waiters);
  return json;
}

Json with_sums(Json json, const SiteSums& sums) {
  json.update({{"calls", sums.calls},
               {"messages", sums.messages},
               {"bytes_sent", sums.bytes_sent},
               {"bytes_received", sums.bytes_received},
               {"waiting_ns", sums.waiting},
               {"transfer_ns", sums.transfer()}});
  return json;
}

Json json_line(const ProfileReport::Line& line) {
  Json json = with_sums({{"call", line.call},
                         {"place", line.place.empty() ? Json() : json_frame(line.place[0])},
                         {"communicator", text_or_null(line.communicator)}},
                        line.sums);
  json["ranks"] = json_set(line.sums.ranks);
  json["late_ranks"] = json_array(line.sums.causes.sorted(), json_cause);
  json["algorithms"] = line.sums.algorithms;
  json["stacks"] = json_array(line.stacks, [](const auto& path) {
    return with_sums({{"stack", json_array(path.first, json_frame)}}, path.second);
  });
  return json;
}

Json json_share(Profile::Share share) {
  return {{"rank", share.rank}, {"share", static_cast<double>(share.millionths) / 1e6}};
}

Json json_profile(const ProfileReport& report) {
  const Profile& profile = report.profile;
  const int width = Profile::ranks_per_bin(report.ranks);
  const auto json_bin = [&](const auto& entry) -> Json {
    const auto& [bin, sums] = entry;
    return {{"first", bin * width},       {"ranks", std::min(width, report.ranks - bin * width)},
            {"run_ns", sums.run},         {"mpi_ns", sums.mpi},
            {"waiting_ns", sums.waiting}, {"caused_ns", sums.caused}};
  };
  const auto json_traffic = [&](const auto& entry) -> Json {
    return {{"from", entry.first.first * width},
            {"to", entry.first.second * width},
            {"messages", entry.second.messages},
            {"bytes", entry.second.bytes}};
  };
  const auto json_size = [](const auto& entry) -> Json {
    return {{"least_bytes", entry.first == 0 ? 0 : uint64_t{1} << (entry.first - 1)},
            {"messages", entry.second.messages},
            {"collectives", entry.second.collectives}};
  };
  const auto json_advice = [](const ProfileReport::Advice& advice) -> Json {
    return {{"kind", advice.kind}, {"text", advice.text}};
  };
  return {{"format", "plumb-profile"},
          {"version", 1},
          {"command", text_or_null(report.command)},
          {"job_size", report.ranks},
          {"run_ns", report.total.run},
          {"mpi_ns", report.total.mpi},
          {"waiting_ns", report.total.waiting},
          {"least_in_mpi", json_share(profile.least)},
          {"most_in_mpi", json_share(profile.most)},
          {"advice", json_array(report.advice, json_advice)},
          {"late_ranks", json_array(profile.causes.sorted(), json_cause)},
          {"sites", json_array(report.lines, json_line)},
          {"bins", json_array(profile.bins, json_bin)},
          {"traffic", json_array(profile.traffic, json_traffic)},
          {"sizes", json_array(profile.sizes, json_size)}};
}

}  // namespace

std::string ProfileReport::json() const { return json_profile(*this).dump(1) + "\n"; }

// With no '<' in it, no text can end the element that holds the data.
std::string ProfileReport::html() const {
  constexpr std::string_view place = "PROFILE_DATA";
  const std::string data = replaced(json_profile(*this).dump(), {{"<", "\\u003c"}});
  return std::string(profile_page).replace(profile_page.find(place), place.size(), data);
}

}  // namespace plumb::audit
