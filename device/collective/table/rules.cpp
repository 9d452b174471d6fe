#include "device/collective/table/rules.hpp"

#include "device/core/error.hpp"
#include "device/core/text.hpp"

namespace plumb {
namespace {

constexpr size_t most_radix = 1024;
constexpr size_t most_override_rules = 64;

Interval<size_t> parse_byte_range(std::string_view text) {
  const std::string range = normal_word(text);
  if (const size_t dots = range.find(".."); dots != std::string::npos) {
    const auto least = dots == 0 ? 0 : parse_amount(range.substr(0, dots));
    const auto most = dots + 2 == range.size() ? SIZE_MAX : parse_amount(range.substr(dots + 2));
    if (least && most && *least <= *most) return {*least, *most};
  }
  fail(Fault::setting, "\"{}\" is not a range of bytes such as 4K..1M, ..4K or 1M..",
       printable(text));
}

}  // namespace

const Rule* deciding_rule(std::span<const Rule> rules, const Shape& shape,
                          const Conditions& conditions, const Call& call) {
  const uint32_t met = needs_met(shape, conditions);
  for (const Rule& rule : rules)
    if (rule.collectives.has(call.collective) && rule.covers(shape, met) &&
        fits(*rule.algorithm, met, conditions) && rule.decides(call, shape.ranks))
      return &rule;
  return nullptr;
}

Choice choose_without_table(int ranks, const Conditions& conditions, const Call& call) {
  const Rule* rule =
      deciding_rule(built_in_rules(), Shape::spread(ranks), {{}, conditions.reproducible}, call);
  return rule ? rule->choice() : last_resort(call.collective);
}

Choice parse_choice(Collective collective, std::string_view text) {
  const size_t colon = text.find(':');
  const std::string name = normal_word(text.substr(0, colon));
  const Algorithm* algorithm = find_algorithm(collective, name);
  if (!algorithm) {
    std::string names;
    for (const Algorithm* other : registry())
      if (other->serves.has(collective))
        names.append(names.empty() ? "" : ", ").append(other->name);
    fail(Fault::setting, "\"{}\" is no algorithm for {}; the valid ones are {}", printable(name),
         name_of(collective), names);
  }
  if (colon == std::string_view::npos) return {algorithm, algorithm->radix};
  if (algorithm->radix == 0) fail(Fault::setting, "{} takes no radix", name);
  const size_t radix = parse_amount(text.substr(colon + 1)).value_or(0);
  if (radix < 2 || radix > most_radix)
    fail(Fault::setting, "the radix of {} must be a whole number from 2 to {}", name, most_radix);
  return {algorithm, static_cast<int>(radix)};
}

void parse_override(Collective collective, std::string_view name, std::string_view text,
                    Rule::Origin origin, std::vector<Rule>& rules) {
  try {
    for (size_t start = 0, count = 0; start <= text.size(); ++count) {
      if (count == most_override_rules)
        fail(Fault::setting, "an override may have at most {} parts", most_override_rules);
      const std::string_view part = text.substr(start, text.find(',', start) - start);
      const size_t at = part.find('@');
      const Choice choice = parse_choice(collective, part.substr(0, at));
      Rule rule{collective, choice.algorithm, {}, {}, {}, choice.radix, origin};
      if (at != std::string_view::npos) rule.bytes = parse_byte_range(part.substr(at + 1));
      rules.push_back(rule);
      start += part.size() + 1;
    }
  } catch (const Error& error) {
    fail(Fault::setting, "{}={}: {}", name, printable(text), error.what());
  }
}

}  // namespace plumb
