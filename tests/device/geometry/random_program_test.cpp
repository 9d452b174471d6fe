// Random programs of creates, frees, messages and collectives. The script is made once, with the
// members of each geometry worked out naively; each rank then plays its part at its own pace.
#include <algorithm>
#include <deque>
#include <map>
#include <numeric>

#include "tests/support/simulated.hpp"

namespace plumb::test {
namespace {

enum class Act { dup, idup, split, create, create_among, free, message, gather };

struct Line {
  Act act;
  int on;
  int child = 0;  // for a split, that of colour 0; colour 1 has the next
  std::vector<int> keys;
};

struct Script {
  std::vector<std::vector<int>> members;  // world ranks, for each geometry
  std::vector<Line> lines;
};

void add_children(Script& script, Line& line, std::mt19937_64& random) {
  std::vector<int> members = script.members[line.on];
  line.child = static_cast<int>(script.members.size());
  if (line.act == Act::split) {
    std::vector<int> order(members.size());
    std::iota(order.begin(), order.end(), 0);
    for (size_t rank = 0; rank < members.size(); ++rank)
      line.keys.push_back(static_cast<int>(random() % 8));
    std::stable_sort(order.begin(), order.end(),
                     [&](int a, int b) { return line.keys[a] < line.keys[b]; });
    script.members.resize(line.child + 2);
    for (const int rank : order)
      script.members[line.child + line.keys[rank] % 2].push_back(members[rank]);
    return;
  }
  if (line.act == Act::create || line.act == Act::create_among) {
    std::shuffle(members.begin(), members.end(), random);
    members.resize(1 + random() % members.size());
  }
  script.members.push_back(members);
}

Script make_script(int ranks, int length, uint64_t seed) {
  std::mt19937_64 random(seed);
  Script script;
  script.members.emplace_back(ranks);
  std::iota(script.members[0].begin(), script.members[0].end(), 0);
  std::vector<int> live = {0};
  while (static_cast<int>(script.lines.size()) < length) {
    Line line{static_cast<Act>(random() % 8), live[random() % 3 ? random() % live.size() : 0]};
    if (line.act == Act::free && line.on == 0) continue;
    if (line.act == Act::free) std::erase(live, line.on);
    if (line.act < Act::free) {
      add_children(script, line, random);
      for (int child = line.child; child < static_cast<int>(script.members.size()); ++child)
        if (!script.members[child].empty()) live.push_back(child);
    }
    script.lines.push_back(line);
  }
  return script;
}

class Player {
 public:
  Player(SimulatedRank& rank, const Script& script, uint64_t seed)
      : rank_(rank), script_(script), held_(script.members.size()), random_(seed) {}

  Task play(std::vector<ContextId>& contexts) {
    for (const Line& line : script_.lines) {
      if (place_in(line.on) < 0) continue;
      if (random_() % 4 == 0) co_await rank_.pause(static_cast<double>(random_() % 20000));
      if (line.on != 0) co_await arrive(line.on, contexts);
      co_await perform(line, line.on == 0 ? rank_.world() : *held_[line.on].geometry);
    }
    for (int index = 1; index < static_cast<int>(held_.size()); ++index)
      if (place_in(index) >= 0) co_await arrive(index, contexts);
    for (Exchange& exchange : exchanges_) {
      co_await exchange.send.done;
      co_await exchange.receive.done;
      EXPECT_EQ(exchange.got, exchange.sent) << "a message reached the wrong geometry";
    }
  }

 private:
  struct Held {
    OwnedGeometry geometry;
    Signal made;
    Task making;
  };
  struct Exchange {
    int sent = 0;
    int got = -1;
    Send send;
    Receive receive;
  };

  int place_in(int index) const { return RankMap(script_.members[index]).find(rank_.rank()); }

  // Waits for a geometry to be made, and compares it with the script and with the other ranks'.
  Task arrive(int index, std::vector<ContextId>& contexts) {
    Held& held = held_[index];
    if (!held.making.done()) co_await held.made;
    held.making.rethrow();
    if (!held.geometry) co_return;
    EXPECT_TRUE(held.geometry->members().processes() == RankMap(script_.members[index]));
    EXPECT_EQ(held.geometry->rank(), place_in(index));
    const ContextId context = held.geometry->context();
    if (contexts[index] == ContextId{}) contexts[index] = context;
    EXPECT_TRUE(contexts[index] == context) << "members disagree on a context";
    EXPECT_EQ(users_.emplace(std::pair(context.process, context.serial), index).first->second,
              index)
        << "two geometries with a common member share a context";
  }

  Task perform(const Line& line, Geometry& on) {
    Held& child = held_[line.child + (line.act == Act::split ? line.keys[on.rank()] % 2 : 0)];
    const Ref<const ConnectionTable> table =
        make_ref<ConnectionTable>(rank_.device().ledger(), RankMap(script_.members[line.child]));
    switch (line.act) {
      case Act::dup: return duplicate(on, child.geometry);
      case Act::split:
        return split(on, line.keys[on.rank()] % 2, line.keys[on.rank()], Operation::nonblocking,
                     child.geometry);
      case Act::create: return create(on, table, child.geometry);
      case Act::create_among:
        return create_among(on, table, 0, Operation::nonblocking, child.geometry, rank_.device());
      case Act::gather: return gather_names(on, line.on);
      case Act::idup:
        child.making = duplicate(on, child.geometry);
        child.making.start(child.made, rank_.device().scheduler());
        break;
      case Act::free: held_[line.on].geometry.reset(); break;
      case Act::message: {
        Exchange& exchange = exchanges_.emplace_back();
        exchange.sent = line.on;
        start_receive(exchange.receive, on, any_source, any_tag, Buffer::of(exchange.got));
        start_send(exchange.send, on, (on.rank() + 1) % on.size(), 0, Buffer::of(exchange.sent));
      }
    }
    return {};
  }

  Task gather_names(Geometry& on, int index) {
    Operation operation(on, Operation::nonblocking);
    const int own = rank_.rank();
    std::vector<int> all(on.size());
    co_await all_gather(Team(operation), Buffer::of(own),
                        Buffer(all.data(), all.size() * sizeof own));
    EXPECT_EQ(all, script_.members[index]);
  }

  SimulatedRank& rank_;
  const Script& script_;
  std::vector<Held> held_;
  std::deque<Exchange> exchanges_;
  std::map<std::pair<uint32_t, uint64_t>, int> users_;
  std::mt19937_64 random_;
};

Task play_part(SimulatedRank& rank, const Script& script, uint64_t seed,
               std::vector<ContextId>& contexts) {
  Player player(rank, script, seed * 64 + rank.rank());
  co_await player.play(contexts);
}

TEST(RandomPrograms, KeepContextsApartAndEndWithAnEmptyLedger) {
#ifdef NDEBUG
  constexpr uint64_t programs = 2000;
#else
  constexpr uint64_t programs = 200;
#endif
  for (uint64_t seed = 1; seed <= programs && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const int ranks = seed % 50 == 0 ? 64 : 1 + static_cast<int>(seed / 3 % 8);
    Settings settings;
    if (seed % 3 != 0) settings.set("PLUMB_LEASE", std::to_string(seed % 3));
    const Script script = make_script(ranks, 40, seed);
    std::vector<ContextId> contexts(script.members.size());
    ShakenJob job(ranks, seed, settings);
    job.finalize([&](SimulatedRank& rank) { return play_part(rank, script, seed, contexts); });
  }
}

}  // namespace
}  // namespace plumb::test
