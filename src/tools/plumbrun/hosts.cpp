#include "src/tools/plumbrun/hosts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <map>

#include "device/bootstrap/bootstrap.hpp"
#include "device/core/text.hpp"

namespace plumb::launch {
namespace {

// "a" or "a:4"; "a:*" is Open MPI's way to ask for all cores. An IPv6 address has more colons.
std::optional<Host> host_in_word(std::string_view word, int usual_slots) {
  if (word.empty() || word[0] == ':') return std::nullopt;
  if (std::count(word.begin(), word.end(), ':') != 1) return Host{std::string(word), usual_slots};
  const size_t colon = word.find(':');
  const int slots = whole_number(word.substr(colon + 1)).value_or(0);
  if (slots == 0 && !word.ends_with(":*")) return std::nullopt;
  return Host{std::string(word.substr(0, colon)), slots};
}

}  // namespace

bool is_this_host(std::string_view name) {
  const std::string given = lower_case(name);
  const std::string own = lower_case(name_of_this_host());
  return given == "localhost" || given == "127.0.0.1" || given == "::1" || given == own ||
         own.starts_with(given + ".") || given.starts_with(own + ".");
}

bool are_all_this_host(const Hosts& hosts) {
  return std::ranges::all_of(hosts, [](const Host& host) { return is_this_host(host.name); });
}

int count_slots(const Hosts& hosts) {
  int64_t slots = 0;
  for (const Host& host : hosts) {
    if (host.slots == 0) return 0;
    slots += host.slots;
  }
  return static_cast<int>(std::min<int64_t>(slots, INT_MAX));
}

Hosts hosts_in_list(std::string_view list) {
  Hosts hosts;
  for (const std::string_view word : split(list, ',')) {
    const std::optional<Host> host = host_in_word(word, 1);
    if (!host) return {};
    hosts.push_back(*host);
  }
  return hosts;
}

Hosts hosts_in_lines(std::vector<Line>& lines) {
  constexpr std::string_view form = "HOST, HOST slots=COUNT or HOST:COUNT";
  Hosts hosts;
  std::map<std::string, int> mentions;
  for (Line& line : lines) {
    line.join_assignments();
    std::optional<Host> host = host_in_word(line.words[0], 0);
    if (!host) line.reject(form);
    if (host->slots != 0) line.words = {host->name, fmt::format("slots={}", host->slots)};
    for (size_t index = 1; index < line.words.size(); ++index) {
      std::string& word = line.words[index];
      const size_t equals = word.find('=');
      if (equals == std::string::npos) line.reject(form);
      const std::string key = lower_case(word.substr(0, equals));
      word.replace(0, equals, key);
      if (key != "slots" && key != "cpu" && key != "count") continue;
      host->slots = whole_number(word.substr(equals + 1)).value_or(0);
      if (host->slots == 0) line.reject(form);
    }
    ++mentions[host->name];
    hosts.push_back(std::move(*host));
  }
  // A host may be named once for each of its slots.
  for (Host& host : hosts)
    if (host.slots == 0 && mentions[host.name] > 1) host.slots = 1;
  return hosts;
}

std::string as_host_list(const Hosts& hosts) {
  std::map<std::string_view, int64_t> slots;
  for (const Host& host : hosts) slots[host.name] += std::max(host.slots, 1);
  std::string list;
  for (const Host& host : hosts)
    if (const int64_t count = std::exchange(slots[host.name], 0); count != 0)
      list += fmt::format("{}{}:{}", list.empty() ? "" : ",", host.name, count);
  return list;
}

}  // namespace plumb::launch
