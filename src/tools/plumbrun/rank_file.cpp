#include "src/tools/plumbrun/rank_file.hpp"

#include <map>

#include "device/core/error.hpp"
#include "device/core/text.hpp"
#include "src/tools/plumbrun/ranges.hpp"

namespace plumb::launch {
namespace {

// Empty if the text is no slot.
std::vector<CoreChoice> choices_in(std::string_view slot) {
  std::vector<CoreChoice> choices;
  for (const std::string_view part : split(slot, ';')) {
    const size_t colon = part.find(':');
    const std::string_view list = colon == std::string::npos ? part : part.substr(colon + 1);
    const std::vector<int> cores = from_ranges(list);
    if (cores.empty() && list != "*") return {};
    if (colon == std::string::npos) {
      choices.push_back({std::nullopt, cores});
      continue;
    }
    const std::vector<int> packages = from_ranges(part.substr(0, colon));
    if (packages.empty()) return {};
    for (const int package : packages) choices.push_back({package, cores});
  }
  return choices;
}

std::pair<int, RankEntry> entry_in(Line& line) {
  constexpr std::string_view form = "rank NUMBER=HOST slot=[PACKAGE:]CORES";
  line.join_assignments();
  const Words& words = line.words;
  if (words.size() < 3 || lower_case(words[0]) != "rank") line.reject(form);
  const std::vector<std::string_view> sides = split(words[1], '=');
  const std::optional<int> rank = sides.size() == 2 ? whole_number(sides[0]) : std::nullopt;
  std::string slot = lower_case(words[2]);
  for (size_t index = 3; index < words.size() && slot.ends_with(','); ++index) slot += words[index];
  const std::string list = slot.substr(slot.find('=') + 1);
  RankEntry entry{line.place, std::string(rank ? sides[1] : ""), choices_in(list)};
  if (!rank || entry.slot.empty() || !(slot.starts_with("slot=") || slot.starts_with("slots=")) ||
      !slot.ends_with(lower_case(words.back())))
    line.reject(form);
  line.words = {"rank", words[1], "slot=" + list};
  return {*rank, std::move(entry)};
}

}  // namespace

std::vector<RankEntry> ranks_in_lines(std::vector<Line>& lines) {
  std::map<int, RankEntry> by_rank;
  std::map<int, Line> tidied;
  for (Line& line : lines) {
    const auto [known, is_new] = by_rank.insert(entry_in(line));
    if (!is_new)
      fail(Fault::invalid_argument, "{}: rank {} already has a place, at {}", line.place,
           known->first, known->second.place);
    tidied[known->first] = line;
  }
  std::vector<RankEntry> entries;
  for (auto& [rank, entry] : by_rank) {
    if (rank != std::ssize(entries))
      fail(Fault::invalid_argument, "{}: rank {} has a place, but rank {} has none", entry.place,
           rank, entries.size());
    // mpirun misreads them in any other order.
    lines[rank] = tidied[rank];
    entries.push_back(std::move(entry));
  }
  return entries;
}

}  // namespace plumb::launch
