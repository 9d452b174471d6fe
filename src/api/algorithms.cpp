#include "device/collective/tuning/tuning_file.hpp"
#include "device/transport/shm/arena.hpp"
#include "src/api/choice.hpp"

namespace plumb::v1 {

struct AlgorithmTable::State {
  State(const plumb::Shape& shape, const Conditions& conditions, std::vector<plumb::Rule> rules)
      : preferred(std::move(rules)), table(ledger, shape, conditions, preferred) {}

  plumb::Ledger ledger;
  const std::vector<plumb::Rule> preferred;
  const plumb::AlgorithmTable table;
};

}  // namespace plumb::v1

namespace plumb::api {
namespace {

Collective checked(v1::Collective collective) {
  if (static_cast<size_t>(collective) >= tabled_collectives)
    refuse("AlgorithmTable", "that is no Collective");
  return static_cast<Collective>(collective);
}

std::string obstacle_to(const Algorithm& algorithm, const AlgorithmTable& table, const Call& call,
                        bool is_blocking) {
  const std::string why_not = obstacle(algorithm, table.shape(), table.conditions(), call);
  return why_not.empty() && !is_blocking && algorithm.uses_area() ? "needs a blocking call"
                                                                  : why_not;
}

// Enough of a call to choose for it.
struct Outline {
  explicit Outline(const v1::Query& query)
      : reduction{.commutative = query.is_commutative},
        call{.collective = checked(query.collective),
             .in_place = query.is_in_place,
             .bytes = unsized_collectives.has(checked(query.collective)) ? 0 : query.bytes,
             .reduction = &reduction} {}
  Reduction reduction;
  Call call;
};

std::vector<v1::Algorithm> described(const std::vector<const Algorithm*>& algorithms) {
  std::vector<v1::Algorithm> list;
  list.reserve(algorithms.size());
  for (const Algorithm* one : algorithms)
    list.push_back({one->name,
                    one->radix,
                    describe_needs(one->needs),
                    {one->bytes.least, one->bytes.most},
                    one->reproducible,
                    one->time,
                    one->scratch});
  return list;
}

v1::Rule described(const Rule& rule, Collective collective, int ranks) {
  constexpr std::string_view origins[] = {"built-in", "tuning", "override", "hint"};
  const auto range = [](auto interval) {
    return v1::Range{static_cast<size_t>(interval.least), static_cast<size_t>(interval.most)};
  };
  return {static_cast<v1::Collective>(collective),
          rule.choice().name(),
          range(rule.bytes.among(ranks)),
          range(rule.ranks),
          range(rule.nodes),
          origins[rule.origin]};
}

}  // namespace

Choice choose_for(const HeldGeometry& held, const Call& call, Operation::Form form,
                  std::string_view named) {
  const AlgorithmTable& table = *held.geometry->algorithms();
  const bool is_blocking = form == Operation::blocking;
  if (!named.empty()) {
    const Choice choice = parse_choice(call.collective, named);
    if (const std::string why_not = obstacle_to(*choice.algorithm, table, call, is_blocking);
        !why_not.empty())
      fail(Fault::invalid_argument, "{} cannot serve this call: it {}", choice.name(), why_not);
    return choice;
  }
  for (const Rule& rule : held.pinned)
    if ((is_blocking || !rule.algorithm->uses_area()) &&
        deciding_rule({&rule, 1}, table.shape(), table.conditions(), call))
      return rule.choice();
  return is_blocking ? table.choose(call) : table.choose_without_area(call);
}

}  // namespace plumb::api

namespace plumb::v1 {

std::string_view name_of(Collective collective) { return plumb::name_of(api::checked(collective)); }

std::optional<Collective> collective_named(std::string_view name) {
  const std::optional<plumb::Collective> found = plumb::collective_named(name);
  if (!found || static_cast<size_t>(*found) >= tabled_collectives) return std::nullopt;
  return static_cast<Collective>(*found);
}

AlgorithmTable Geometry::algorithms() const {
  return api::enter(state_, PLUMB_FROM("Geometry::algorithms"), [](const State& held) {
    const plumb::AlgorithmTable& table = *held.geometry->algorithms();
    const std::span<const plumb::Rule> general =
        held.geometry->device().algorithm_tables().preferred_rules();
    std::vector<plumb::Rule> rules = held.pinned;
    rules.insert(rules.end(), general.begin(), general.end());
    return Internals::table(std::make_shared<Internals::TableState>(
        table.shape(), table.conditions(), std::move(rules)));
  });
}

void Geometry::pin(Collective collective, std::string_view algorithms) {
  api::enter(state_, PLUMB_FROM("Geometry::pin"), [&](State& held) {
    const plumb::Collective which = api::checked(collective);
    const plumb::AlgorithmTable& table = *held.geometry->algorithms();
    std::vector<plumb::Rule> rules;
    if (!algorithms.empty())
      parse_override(which, plumb::name_of(which), algorithms, plumb::Rule::hint, rules);
    for (const plumb::Rule& rule : rules) {
      const plumb::Call usual{.collective = which, .bytes = rule.algorithm->bytes.least};
      if (const std::string why_not = api::obstacle_to(*rule.algorithm, table, usual, true);
          !why_not.empty())
        fail(Fault::invalid_argument, "{} can serve no call on this geometry: it {}",
             rule.choice().name(), why_not);
    }
    for (const plumb::Rule& rule : held.pinned)
      if (!rule.collectives.has(which)) rules.push_back(rule);
    held.pin(std::move(rules));
  });
}

AlgorithmTable::AlgorithmTable(const Shape& shape, const Settings& settings)
    : state_(api::publicly("AlgorithmTable", [&] {
        if (shape.least_per_node < 1 || shape.nodes < 1 || shape.domains < 1 ||
            shape.domains > shape.ranks ||
            shape.ranks < int64_t{shape.nodes} * shape.least_per_node ||
            shape.ranks > int64_t{shape.nodes} * shape.most_per_node)
          fail(Fault::invalid_argument,
               "{} ranks cannot lie on {} nodes of {} to {} each, in {} domains", shape.ranks,
               shape.nodes, shape.least_per_node, shape.most_per_node, shape.domains);
        const plumb::Settings all = api::settings_with(settings);
        plumb::Ledger ledger;
        const Directory directory(make_ref<Job>(1, 1, 1), 0);
        AlgorithmTables tables(all, ledger, directory);
        tables.set_abilities({.cross_process_copy = all.flag("PLUMB_CROSS_PROCESS_COPY"),
                              .quick_kernel_copy = kernel_copies_are_quick(),
                              .node_areas = all.integer("PLUMB_AREA_BYTES") != 0,
                              .wide_lanes = ArenaSizes(all, shape.most_per_node).has_wide_rings(),
                              .shared_cores = shape.shares_cores});
        const std::span<const plumb::Rule> rules = tables.preferred_rules();
        return std::make_shared<State>(plumb::Shape{shape.ranks, shape.nodes, shape.least_per_node,
                                                    shape.most_per_node, shape.domains},
                                       tables.conditions(),
                                       std::vector(rules.begin(), rules.end()));
      })) {}

Shape AlgorithmTable::shape() const {
  const plumb::Shape& shape = state_->table.shape();
  return {shape.ranks,          shape.nodes,
          shape.least_per_node, shape.most_per_node,
          shape.domains,        shape.nodes == 1 && state_->table.conditions().shared_cores};
}

std::vector<Algorithm> AlgorithmTable::always_works(Collective collective) const {
  return api::described(state_->table.always_works(api::checked(collective)));
}

std::vector<Algorithm> AlgorithmTable::must_query(Collective collective) const {
  return api::described(state_->table.must_query(api::checked(collective)));
}

std::vector<Rule> AlgorithmTable::rules(Collective collective) const {
  const plumb::Collective which = api::checked(collective);
  std::vector<Rule> list;
  for (const plumb::Rule* rule : state_->table.rules(which))
    list.push_back(api::described(*rule, which, state_->table.shape().ranks));
  return list;
}

std::string AlgorithmTable::obstacle(std::string_view algorithm, const Query& query) const {
  return api::publicly("AlgorithmTable::obstacle", [&] {
    const api::Outline outline(query);
    return api::obstacle_to(*parse_choice(outline.call.collective, algorithm).algorithm,
                            state_->table, outline.call, query.is_blocking);
  });
}

std::vector<Algorithm> AlgorithmTable::eligible(const Query& query) const {
  std::vector<const plumb::Algorithm*> able = state_->table.eligible(api::Outline(query).call);
  if (!query.is_blocking)
    std::erase_if(able, [](const plumb::Algorithm* one) { return one->uses_area(); });
  return api::described(able);
}

Choice AlgorithmTable::choice(const Query& query) const {
  const plumb::AlgorithmTable& table = state_->table;
  const api::Outline outline(query);
  const plumb::Call& call = outline.call;
  const uint32_t met = needs_met(table.shape(), table.conditions());
  Choice choice{(query.is_blocking ? table.choose(call) : table.choose_without_area(call)).name(),
                "no rule can serve the call, and it always works"};
  for (const std::span<const plumb::Rule> source : {std::span(state_->preferred), built_in_rules()})
    for (const plumb::Rule& rule : source) {
      if (!rule.collectives.has(call.collective) || !rule.covers(table.shape(), met) ||
          !rule.bytes.among(table.shape().ranks).has(call.bytes))
        continue;
      const Rule shown = api::described(rule, call.collective, table.shape().ranks);
      const std::string why_not = api::obstacle_to(*rule.algorithm, table, call, query.is_blocking);
      if (why_not.empty()) {
        choice.reason =
            fmt::format("the {} rule for {} bytes", shown.origin, describe_bytes(shown.bytes));
        return choice;
      }
      choice.passed_over.push_back(
          fmt::format("{} ({}) {}", shown.algorithm, shown.origin, why_not));
    }
  return choice;
}

std::string describe_bytes(const Range& bytes) {
  const auto amount = [](size_t value) {
    size_t unit = 0;
    for (; unit < 3 && value != 0 && value % 1024 == 0; value /= 1024) ++unit;
    return fmt::format("{}{}", value, std::string_view(" KMG").substr(unit, unit != 0));
  };
  return fmt::format("{}..{}", amount(bytes.least),
                     bytes.most == SIZE_MAX ? "" : amount(bytes.most));
}

std::vector<Rule> read_tuning_file(const std::string& path) {
  return api::publicly("read_tuning_file", [&] {
    std::vector<Rule> list;
    for (plumb::Rule rule : read_tuning(path)) {
      rule.origin = plumb::Rule::tuning;
      list.push_back(api::described(
          rule, static_cast<plumb::Collective>(std::countr_zero(rule.collectives.bits())), 1));
    }
    return list;
  });
}

std::string tuning_preamble() { return plumb::tuning_preamble(); }

std::string tuning_text(const Rule& rule) {
  return api::publicly("tuning_text", [&] {
    const plumb::Choice choice = parse_choice(api::checked(rule.collective), rule.algorithm);
    const auto counts = [](const Range& range) {
      return Interval<int>{static_cast<int>(std::min<size_t>(range.least, INT_MAX)),
                           static_cast<int>(std::min<size_t>(range.most, INT_MAX))};
    };
    return plumb::tuning_text({api::checked(rule.collective),
                               choice.algorithm,
                               {rule.bytes.least, rule.bytes.most},
                               counts(rule.ranks),
                               counts(rule.nodes),
                               choice.radix});
  });
}

}  // namespace plumb::v1
