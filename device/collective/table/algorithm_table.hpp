#pragma once

#include "device/collective/table/rules.hpp"
#include "device/core/settings.hpp"

// This folder chooses algorithms: what each one needs, the rules that prefer one, and the table
// that those make for each shape of geometry.
namespace plumb {

// For each collective, the algorithms that can serve geometries of one shape.
class AlgorithmTable : public Counted {
 public:
  // `preferred` come before the built-in rules, and must outlive the table.
  AlgorithmTable(Ledger& ledger, const Shape& shape, const Conditions& conditions,
                 std::span<const Rule> preferred);

  const Shape& shape() const { return shape_; }
  const Conditions& conditions() const { return conditions_; }
  // Those that serve every call, and those whose `can_serve` must be asked.
  std::vector<const Algorithm*> always_works(Collective collective) const;
  std::vector<const Algorithm*> must_query(Collective collective) const;
  // All that could be forced on this call.
  std::vector<const Algorithm*> eligible(const Call& call) const;

  // The rules that can apply to this shape, in order.
  std::span<const Rule* const> rules(Collective collective) const {
    const auto index = static_cast<size_t>(collective);
    return {rules_.data() + starts_[index], rules_.data() + starts_[index + 1]};
  }
  Choice choose(const Call& call) const {
    for (const Rule* rule : rules(call.collective))
      if (rule->decides(call, shape_.ranks)) return rule->choice();
    return last_resort(call.collective);
  }
  // For a call that cannot use an area: one that is not blocking, or whose geometry has none.
  Choice choose_without_area(const Call& call) const;

  // What `choose` gives for calls of fewer than `bytes_below` with a commutative op and separate
  // buffers, if it can run with no coroutine.
  struct Shortcut {
    size_t bytes_below = 0;
    void (*run_now)(Operation& operation, const Call& call) = nullptr;
  };
  const Shortcut& shortcut(Collective collective) const {
    return shortcuts_[static_cast<size_t>(collective)];
  }

 private:
  template <class Condition>
  std::vector<const Algorithm*> list(Collective collective, Condition condition) const;

  std::vector<const Rule*> rules_;
  std::array<uint32_t, tabled_collectives + 1> starts_{};
  std::array<Shortcut, tabled_collectives> shortcuts_;
  Shape shape_;
  Conditions conditions_;
  LedgerEntry<Resource::algorithm_table> entry_;
};

// A device's tables, one for each shape in use.
class AlgorithmTables {
 public:
  // Throws Fault::setting for an override that names no algorithm.
  AlgorithmTables(const Settings& settings, Ledger& ledger, const Directory& directory);

  // Before the first `intern`: rules that come after the overrides and before the built-in ones.
  void add_tuning(std::span<const Rule> rules);
  // Called once, when the ranks have agreed and before the first `intern`.
  void set_abilities(const Abilities& abilities) {
    static_cast<Abilities&>(conditions_) = abilities;
  }
  Ref<const AlgorithmTable> intern(const ConnectionTable& members);
  Ref<const AlgorithmTable> intern(const Shape& shape);
  // Of all that decides selection beyond the settings' own text, such as a tuning file's rules.
  uint64_t fingerprint() const;
  // Drops tables that were kept only for reuse.
  void trim();

  const Conditions& conditions() const { return conditions_; }
  // The overrides, and then the tuning.
  std::span<const Rule> preferred_rules() const { return preferred_; }
  // A reduction runs on one segment at a time, which bounds its scratch memory.
  size_t segment_bytes() const { return segment_bytes_; }
  // What a pipeline moves in one step; by default it stays in a core's own cache.
  size_t chunk_bytes() const { return segment_bytes_ / 16; }
  uint64_t calls_before_area() const { return calls_before_area_; }

 private:
  Ledger& ledger_;
  const Directory& directory_;
  Conditions conditions_;
  size_t segment_bytes_;
  uint64_t calls_before_area_;
  std::vector<Rule> preferred_;
  std::vector<Ref<const AlgorithmTable>> tables_;
};

}  // namespace plumb
