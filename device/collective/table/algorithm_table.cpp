#include "device/collective/table/algorithm_table.hpp"

#include "device/collective/tuning/tuning_file.hpp"
#include "device/core/error.hpp"

namespace plumb {
namespace {

constexpr ptrdiff_t idle_tables_kept = 8;

bool is_idle(const Ref<const AlgorithmTable>& table) { return table->owners() == 1; }

// The collective that a setting such as PLUMB_ALLREDUCE overrides.
std::optional<Collective> overridden_by(const Setting& setting) {
  return collective_named(setting.name.substr(std::string_view("PLUMB_").size()));
}

AlgorithmTable::Shortcut shortcut_for(const Rule& first, int ranks) {
  const Interval<size_t> bytes = first.bytes.among(ranks);
  const Algorithm& algorithm = *first.algorithm;
  if (!algorithm.run_now || bytes.least != 0 || algorithm.bytes.least != 0) return {};
  return {std::min({bytes.most, algorithm.bytes.most, SIZE_MAX - 1}) + 1, algorithm.run_now};
}

}  // namespace

AlgorithmTable::AlgorithmTable(Ledger& ledger, const Shape& shape, const Conditions& conditions,
                               std::span<const Rule> preferred)
    : shape_(shape), conditions_(conditions), entry_(ledger) {
  const uint32_t met = needs_met(shape, conditions);
  std::vector<const Rule*> applicable;
  applicable.reserve(preferred.size() + built_in_rules().size());
  for (const std::span<const Rule> source : {preferred, built_in_rules()})
    for (const Rule& rule : source)
      if (rule.covers(shape, met) && fits(*rule.algorithm, met, conditions))
        applicable.push_back(&rule);

  for (size_t index = 0; index < tabled_collectives; ++index) {
    for (const Rule* rule : applicable) {
      if (!rule->collectives.has(static_cast<Collective>(index))) continue;
      rules_.push_back(rule);
      if (rule->bytes.among(shape.ranks) == Interval<size_t>{} && rule->algorithm->always_works() &&
          !rule->algorithm->uses_area())
        break;
    }
    starts_[index + 1] = static_cast<uint32_t>(rules_.size());
    if (starts_[index] != rules_.size())
      shortcuts_[index] = shortcut_for(*rules_[starts_[index]], shape.ranks);
  }
  rules_.shrink_to_fit();
}

Choice AlgorithmTable::choose_without_area(const Call& call) const {
  for (const Rule* rule : rules(call.collective))
    if (!rule->algorithm->uses_area() && rule->decides(call, shape_.ranks)) return rule->choice();
  return last_resort(call.collective);
}

template <class Condition>
std::vector<const Algorithm*> AlgorithmTable::list(Collective collective,
                                                   Condition condition) const {
  const uint32_t met = needs_met(shape_, conditions_);
  std::vector<const Algorithm*> found;
  for (const Algorithm* algorithm : registry())
    if (algorithm->serves.has(collective) && fits(*algorithm, met, conditions_) &&
        condition(*algorithm))
      found.push_back(algorithm);
  return found;
}

std::vector<const Algorithm*> AlgorithmTable::always_works(Collective collective) const {
  return list(collective, [](const Algorithm& algorithm) { return algorithm.always_works(); });
}

std::vector<const Algorithm*> AlgorithmTable::must_query(Collective collective) const {
  return list(collective, [](const Algorithm& algorithm) { return !algorithm.always_works(); });
}

std::vector<const Algorithm*> AlgorithmTable::eligible(const Call& call) const {
  return list(call.collective,
              [&](const Algorithm& algorithm) { return algorithm.can_serve(call); });
}

AlgorithmTables::AlgorithmTables(const Settings& settings, Ledger& ledger,
                                 const Directory& directory)
    : ledger_(ledger),
      directory_(directory),
      conditions_{{}, settings.flag("PLUMB_REPRODUCIBLE")},
      segment_bytes_(settings.integer("PLUMB_SEGMENT_BYTES")),
      calls_before_area_(settings.integer("PLUMB_AREA_AFTER")) {
  for (const Setting& setting : settings_table()) {
    if (setting.type != Setting::text || setting.scope != Setting::job) continue;
    const std::string& text = settings.text(setting.name);
    if (text.empty()) continue;
    if (const std::optional<Collective> collective = overridden_by(setting))
      parse_override(*collective, setting.name, text, Rule::setting, preferred_);
  }
  add_tuning(read_tuning(settings.text("PLUMB_TUNING")));
}

void AlgorithmTables::add_tuning(std::span<const Rule> rules) {
  if (!tables_.empty()) fail(Fault::internal, "tuning came after the first algorithm table");
  for (Rule rule : rules) {
    rule.origin = Rule::tuning;
    preferred_.push_back(rule);
  }
}

Ref<const AlgorithmTable> AlgorithmTables::intern(const ConnectionTable& members) {
  return intern(Shape::of(members, directory_));
}

Ref<const AlgorithmTable> AlgorithmTables::intern(const Shape& shape) {
  for (const Ref<const AlgorithmTable>& table : tables_)
    if (table->shape() == shape) return table;
  if (std::count_if(tables_.begin(), tables_.end(), is_idle) >= idle_tables_kept)
    tables_.erase(std::find_if(tables_.begin(), tables_.end(), is_idle));
  return tables_.emplace_back(make_ref<AlgorithmTable>(ledger_, shape, conditions_, preferred_));
}

uint64_t AlgorithmTables::fingerprint() const {
  uint64_t hash = 0;
  const auto mix = [&](auto... values) {
    ((hash = std::rotl(hash ^ static_cast<uint64_t>(values), 23) * 0x9e3779b97f4a7c15 + 1), ...);
  };
  for (const Rule& rule : preferred_) {
    if (rule.origin != Rule::tuning) continue;
    for (const char letter : rule.algorithm->name) mix(letter);
    mix(rule.collectives.bits(), rule.radix, rule.bytes.least, rule.bytes.most, rule.ranks.least,
        rule.ranks.most, rule.nodes.least, rule.nodes.most);
  }
  return hash;
}

void AlgorithmTables::trim() { std::erase_if(tables_, is_idle); }

}  // namespace plumb
