#include "device/geometry/split_routing.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <tuple>

#include "device/core/error.hpp"

namespace plumb {
namespace {

struct RoutedEntry {
  int colour;
  int key;
  int rank;
  bool operator<(const RoutedEntry& other) const {
    return std::tie(colour, key, rank) < std::tie(other.colour, other.key, other.rank);
  }
};

// What a rank remembers of one round on the way out.
struct Hop {
  // Either may be nobody.
  int to;
  int from;
  // An entry leaves if its colour's owner differs from this rank in one of these bits.
  int bits;
  std::vector<int> colours_held;  // before the round
  std::vector<int> colours_received;
  bool sent = false;
};

using Answers = std::map<int, RankMap>;

// Groups of consecutive ranks gather their entries at their first. Those leaders are the corners of
// a hypercube, but for a few that join one inside it. So most ranks talk to one or two others.
struct Cube {
  explicit Cube(int size)
      : group(std::clamp(static_cast<int>(std::bit_floor<unsigned>(size)) / 16, 1, 32)),
        end(group * static_cast<int>(std::bit_floor<unsigned>((size - 1) / group + 1))) {}
  int group;
  // The corners are the leaders below this rank.
  int end;
};

std::vector<Hop> plan_hops(int rank, int size) {
  const Cube cube(size);
  std::vector<Hop> hops;
  for (int bit = 1; bit < cube.group; bit *= 2) {
    if ((rank & bit) != 0) {
      hops.push_back({rank - bit, nobody, bit});
      return hops;
    }
    if (bit < size - rank) hops.push_back({nobody, rank + bit, 0});
  }
  if (rank >= cube.end) hops.push_back({rank - cube.end, nobody, cube.end});
  if (rank < size - cube.end) hops.push_back({nobody, rank + cube.end, 0});
  for (int bit = cube.group; bit < cube.end && rank < cube.end; bit *= 2)
    hops.push_back({rank ^ bit, rank ^ bit, bit});
  return hops;
}

int owner_of(int colour, const Cube& cube) {
  uint64_t mixed = (static_cast<uint64_t>(colour) + 1) * 0x9e3779b97f4a7c15;
  mixed = (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93;
  return static_cast<int>((mixed >> 32) * (cube.end / cube.group) >> 32) * cube.group;
}

// Lists whose length the receiver does not know. A short one takes a single message.
template <class Item>
Task exchange_lists(Team team, int to, const std::vector<Item>& out, int from,
                    std::vector<Item>& in) {
  constexpr size_t in_head = 12;
  struct Head {
    size_t count = 0;
    Item items[in_head];
  } sent, received;
  sent.count = out.size();
  const size_t first = std::min(out.size(), in_head);
  std::copy_n(out.begin(), first, sent.items);
  co_await team.exchange(to, Buffer(&sent, offsetof(Head, items) + first * sizeof(Item)), from,
                         Buffer::of(received));

  in.assign(received.items, received.items + std::min(received.count, in_head));
  const size_t rest = received.count - in.size();
  in.resize(received.count);
  const int rest_to = out.size() > first ? to : nobody;
  const int rest_from = rest > 0 ? from : nobody;
  co_await team.exchange(rest_to, Buffer(out.data() + first, (out.size() - first) * sizeof(Item)),
                         rest_from, Buffer(in.data() + in.size() - rest, rest * sizeof(Item)));
}

std::vector<int> colours_of(const std::vector<RoutedEntry>& entries) {
  std::vector<int> colours;
  for (const RoutedEntry& entry : entries)
    if (colours.empty() || colours.back() != entry.colour) colours.push_back(entry.colour);
  std::sort(colours.begin(), colours.end());
  colours.erase(std::unique(colours.begin(), colours.end()), colours.end());
  return colours;
}

Task hop_out(Team team, Hop& hop, std::vector<RoutedEntry>& entries) {
  hop.colours_held = colours_of(entries);
  const auto leaving =
      std::partition(entries.begin(), entries.end(), [&](const RoutedEntry& entry) {
        return ((owner_of(entry.colour, Cube(team.size())) ^ team.rank()) & hop.bits) == 0;
      });
  const std::vector<RoutedEntry> out(leaving, entries.end());
  entries.erase(leaving, entries.end());
  entries.shrink_to_fit();
  hop.sent = !out.empty();
  std::vector<RoutedEntry> in;
  co_await exchange_lists(team, hop.to, out, hop.from, in);
  hop.colours_received = colours_of(in);
  entries.insert(entries.end(), in.begin(), in.end());
}

Answers sort_at_owner(std::vector<RoutedEntry> entries) {
  std::sort(entries.begin(), entries.end());
  Answers answers;
  for (auto entry = entries.begin(); entry != entries.end();) {
    const int colour = entry->colour;
    std::vector<int> ranks;
    for (; entry != entries.end() && entry->colour == colour; ++entry) ranks.push_back(entry->rank);
    answers.emplace(colour, RankMap(std::move(ranks)));
  }
  return answers;
}

// An answer travels as its colour, size and stride, and then its offset or all of its ranks.
void write_answer(int colour, const RankMap& ranks, std::vector<int>& words) {
  words.insert(words.end(), {colour, ranks.size(), ranks.stride()});
  const int count = ranks.is_strided() ? 1 : ranks.size();
  for (int rank = 0; rank < count; ++rank) words.push_back(ranks[rank]);
}

void read_answers(const std::vector<int>& words, Answers& answers) {
  for (auto word = words.begin(); word != words.end();) {
    const auto left = words.end() - word;
    if (left < 4 || word[1] < 1 || (word[2] == 0 && word[1] > left - 3))
      fail(Fault::protocol, "another rank was not in the same split");
    const int colour = *word++;
    const int size = *word++;
    const int stride = *word++;
    answers[colour] =
        stride != 0 ? RankMap(size, *word, stride) : RankMap(std::vector<int>(word, word + size));
    word += stride != 0 ? 1 : size;
  }
}

Task hop_back(Team team, const Hop& hop, Answers& answers) {
  std::vector<int> out;
  for (const int colour : hop.colours_received) write_answer(colour, answers[colour], out);
  std::erase_if(answers, [&](const Answers::value_type& answer) {
    return !std::binary_search(hop.colours_held.begin(), hop.colours_held.end(), answer.first);
  });
  const int to = out.empty() ? nobody : hop.from;
  const int from = hop.sent ? hop.to : nobody;
  std::vector<int> in;
  co_await exchange_lists(team, to, out, from, in);
  read_answers(in, answers);
}

}  // namespace

Task find_members_by_routing(Team team, int colour, int key, RankMap& members) {
  std::vector<RoutedEntry> entries;
  if (colour >= 0) entries.push_back({colour, key, team.rank()});
  std::vector<Hop> hops = plan_hops(team.rank(), team.size());
  for (Hop& hop : hops) co_await hop_out(team, hop, entries);
  Answers answers = sort_at_owner(std::move(entries));
  for (; !hops.empty(); hops.pop_back()) co_await hop_back(team, hops.back(), answers);
  if (colour >= 0) members = std::move(answers[colour]);
}

}  // namespace plumb
