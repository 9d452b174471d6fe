#include "src/audit/report/profile.hpp"

#include <algorithm>

#include "src/audit/report/subject_fields.hpp"

namespace plumb::audit {
namespace {

template <class Map, class KeyFields, class ValueFields>
void map_fields(FieldWriter& writer, const Map& map, KeyFields key_fields, ValueFields fields) {
  writer.list("a table", map, [&](const auto& entry) {
    key_fields(entry.first);
    fields(entry.second);
  });
}

template <class Map, class KeyFields, class ValueFields>
void map_fields(FieldReader& reader, Map& map, KeyFields key_fields, ValueFields fields) {
  uint64_t left = 0;
  for (reader.number("a table", left); left > 0; --left) {
    typename Map::key_type key;
    key_fields(key);
    fields(map[key]);
  }
}

template <class Codec, class T>
void profile_fields(Codec& codec, T& profile) {
  const auto numbers = [&](auto&... fields) { (codec.number("a sum", fields), ...); };
  const auto causes_fields = [&](auto& causes) {
    codec.list("the causes", causes.list, [&](auto& cause) {
      numbers(cause.rank, cause.time, cause.indirect);
      set_fields(codec, cause.waiters);
    });
  };
  map_fields(
      codec, profile.sites, [&](auto& subject) { subject_fields(codec, subject); },
      [&](auto& site) {
        numbers(site.calls, site.messages, site.bytes_sent, site.bytes_received, site.time,
                site.waiting);
        set_fields(codec, site.ranks);
        causes_fields(site.causes);
        map_fields(
            codec, site.algorithms, [&](auto& name) { codec.text("an algorithm", name); }, numbers);
      });
  map_fields(codec, profile.bins, numbers,
             [&](auto& bin) { numbers(bin.run, bin.mpi, bin.waiting, bin.caused); });
  map_fields(
      codec, profile.traffic, [&](auto& pair) { numbers(pair.first, pair.second); },
      [&](auto& traffic) { numbers(traffic.messages, traffic.bytes); });
  map_fields(codec, profile.sizes, numbers,
             [&](auto& size) { numbers(size.messages, size.collectives); });
  causes_fields(profile.causes);
  numbers(profile.least.millionths, profile.least.rank, profile.most.millionths, profile.most.rank);
  set_fields(codec, profile.on_shared_cores);
  set_fields(codec, profile.on_sockets);
}

template <class Map>
void add_each(Map& sums, const Map& others) {
  for (const auto& [key, other] : others) sums[key].add(other);
}

}  // namespace

void Causes::add(const Cause& cause) {
  if (const auto known = std::ranges::find(list, cause.rank, &Cause::rank); known != list.end()) {
    known->time += cause.time;
    known->indirect += cause.indirect;
    return known->waiters.add(cause.waiters);
  }
  list.push_back(cause);
  if (list.size() <= most_) return;
  const uint64_t least = std::ranges::min_element(list, {}, &Cause::time)->time;
  for (Cause& each : list) each.indirect = std::min(each.indirect, each.time -= least);
  std::erase_if(list, [](const Cause& each) { return each.time == 0; });
}

void Causes::add(const Causes& other) {
  for (const Cause& cause : other.list) add(cause);
}

std::vector<Causes::Cause> Causes::sorted() const {
  std::vector<Cause> causes = list;
  std::ranges::sort(causes, [](const Cause& one, const Cause& other) {
    return one.time != other.time ? one.time > other.time : one.rank < other.rank;
  });
  return causes;
}

std::string Names::many_like(std::string_view name) {
  if (name.starts_with("many ")) return std::string(name);
  if (name.starts_with("file")) return "many files";
  return name.starts_with("window") || name == "an unnamed window" ? "many windows"
                                                                   : "many communicators";
}

void Names::add(const std::string& name) {
  if (name.empty() || are_many_) return;
  names_.insert(name);
  are_many_ = names_.size() > most || name.starts_with("many ");
  if (are_many_) names_ = {many_like(name)};
}

// A call that has only a null peer, or only prepares a request, names nothing. Where its place
// otherwise has just one name, it belongs there.
const std::string& Names::shown_for(const std::string& name) const {
  return names_.size() == 1 ? *names_.begin() : name;
}

void SiteSums::add(const SiteSums& other) {
  calls += other.calls;
  messages += other.messages;
  bytes_sent += other.bytes_sent;
  bytes_received += other.bytes_received;
  time += other.time;
  waiting += other.waiting;
  ranks.add(other.ranks);
  causes.add(other.causes);
  for (const auto& [name, count] : other.algorithms) algorithms[name] += count;
}

void RankSums::add(const RankSums& other) {
  run += other.run;
  mpi += other.mpi;
  waiting += other.waiting;
  caused += other.caused;
}

void Profile::add_rank(int rank, int job_size, const RankSums& sums) {
  bins[rank / ranks_per_bin(job_size)].add(sums);
  const double part = static_cast<double>(sums.mpi) / std::max(static_cast<double>(sums.run), 1.0);
  const Share share{static_cast<uint64_t>(1e6 * part), rank};
  add_shares(share, share);
  for (auto& [subject, site] : sites) site.ranks = RankSet(rank);
  for (Causes::Cause& cause : causes.list)
    if (cause.time >= sums.waiting / 10) cause.waiters = RankSet(rank);
  pool_names();
  pool_cheapest_sites();
}

RankSums Profile::total() const {
  RankSums total;
  for (const auto& [bin, sums] : bins) total.add(sums);
  return total;
}

// Of equals, the lowest rank is named.
void Profile::add_shares(Share low, Share high) {
  if (std::pair(low.millionths, low.rank) < std::pair(least.millionths, least.rank)) least = low;
  if (std::pair(high.millionths, -high.rank) > std::pair(most.millionths, -most.rank)) most = high;
}

void Profile::pool_names() {
  using Place = std::tuple<const std::string&, const Stack&>;
  std::map<Place, Names> names;
  for (const auto& [site, sums] : sites) names[{site.call, site.stack}].add(site.detail);
  std::vector<std::pair<decltype(sites)::iterator, std::string>> renamed;
  for (auto each = sites.begin(); each != sites.end(); ++each) {
    const Subject& site = each->first;
    const std::string& name = names.at({site.call, site.stack}).shown_for(site.detail);
    if (name != site.detail) renamed.emplace_back(each, name);
  }
  for (auto& [site, name] : renamed) {
    auto node = sites.extract(site);
    node.key().detail = std::move(name);
    sites[std::move(node.key())].add(node.mapped());
  }
}

void Profile::pool_cheapest_sites() {
  std::vector<decltype(sites)::iterator> placed;
  for (auto site = sites.begin(); site != sites.end(); ++site)
    if (!site->first.stack.empty() || !site->first.detail.empty()) placed.push_back(site);
  if (placed.size() <= most_sites) return;
  std::ranges::nth_element(placed, placed.begin() + most_sites, std::greater(),
                           [](const auto& site) { return site->second.time; });
  for (auto site = placed.begin() + most_sites; site != placed.end(); ++site) {
    sites[{.call = (*site)->first.call}].add((*site)->second);
    sites.erase(*site);
  }
}

std::string Profile::encode() const {
  std::string bytes;
  FieldWriter writer(bytes);
  profile_fields(writer, *this);
  return bytes;
}

void Profile::add_encoded(std::string_view bytes) {
  Profile other;
  FieldReader reader(bytes);
  profile_fields(reader, other);
  add_each(sites, other.sites);
  add_each(bins, other.bins);
  add_each(traffic, other.traffic);
  add_each(sizes, other.sizes);
  causes.add(other.causes);
  add_shares(other.least, other.most);
  on_shared_cores.add(other.on_shared_cores);
  on_sockets.add(other.on_sockets);
  pool_names();
  pool_cheapest_sites();
}

}  // namespace plumb::audit
