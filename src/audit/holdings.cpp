#include "src/audit/holdings.hpp"

#include "src/audit/report/wording.hpp"

namespace plumb::audit {

void Holdings::acquired(HeldKind kind, uint32_t& chain) {
  const std::lock_guard guard(mutex_);
  const CallSites::Id site = sites_.current();
  Line& line = lines_[sites_.innermost(site) * held_kinds.size() + kind];
  if (spare_holds_ == 0) {
    holds_.emplace_back();
    spare_holds_ = static_cast<uint32_t>(holds_.size() - 1);
  }
  const uint32_t index = std::exchange(spare_holds_, holds_[spare_holds_].earlier);
  holds_[index] = {site, std::exchange(chain, index), &line, next_serial_++};

  if (++line.live > growth_threshold_ && growth_threshold_ != 0 &&
      !std::exchange(line.warned, true))
    warnings_->warn(sites_.subject(site, "growth",
                                   fmt::format("holds more than {} from one line",
                                               counted(growth_threshold_, held_kinds[kind]))));
}

void Holdings::released(uint32_t& chain) {
  if (chain == 0) return;
  const std::lock_guard guard(mutex_);
  Hold& hold = holds_[chain];
  --hold.line->live;
  const uint32_t earlier = std::exchange(hold.earlier, spare_holds_);
  spare_holds_ = std::exchange(chain, earlier);
}

Findings Holdings::held_since(uint64_t mark) const {
  // By kind and site first, which is cheap: there may be millions.
  std::map<std::pair<HeldKind, CallSites::Id>, Tally> tallies;
  // What was made before MPI started has no chain, and may as well be freed after it ends.
  const auto count = [&](const Client::Held& held) {
    for (uint32_t chain = held.sites; chain != 0 && holds_[chain].serial >= mark;
         chain = holds_[chain].earlier) {
      Tally& tally = tallies[{held.kind, holds_[chain].site}];
      tally.each = ++tally.count;
      tally.bytes += held.bytes;
      tally.add_example(held.name);
    }
  };
  for (Client* client : clients_) client->for_each_held(count);

  Findings findings;
  for (auto& [key, tally] : tallies) {
    tally.ranks = RankSet(rank_);
    findings.add(sites_.subject(key.second, std::string(held_kinds[key.first])), tally);
  }
  return findings;
}

}  // namespace plumb::audit
