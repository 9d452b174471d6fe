#include "device/collective/tuning/tuning_file.hpp"

#include <bit>

#include "device/collective/tuning/toml_document.hpp"
#include "device/core/error.hpp"
#include "device/core/text.hpp"
#include "device/platform/module.hpp"
#include "device/platform/whole_file.hpp"

namespace plumb {
namespace {

constexpr std::string_view tuning_version = "1";
constexpr size_t most_tuning_bytes = 1 << 20;
// toml++ recurses once for each part of a dotted key.
constexpr size_t most_line_bytes = 1000;
constexpr std::string_view file_keys[] = {"version", "rule"};
constexpr std::string_view rule_keys[] = {"collective", "algorithm", "bytes", "ranks", "nodes"};

class TuningReader {
 public:
  explicit TuningReader(const std::string& path) : path_(path) {}

  std::vector<Rule> read() const {
    std::vector<TomlItem> items = parse(read_whole_file(path_, most_tuning_bytes));
    // First, since a newer file may well have keys that are unknown here.
    const TomlItem* version = find(items, "version");
    if (version &&
        (version->type == TomlItem::other || normal_word(version->value) != tuning_version))
      refuse(version->line, fmt::format("the file's version is \"{}\", and this Plumb reads {}",
                                        printable(version->value), tuning_version));
    check_keys(items, file_keys);
    if (!version) refuse(1, "it has no `version = 1`, so it is not a tuning file");
    // [[rule]] and [[Rule]] are two arrays to TOML.
    std::stable_sort(items.begin(), items.end(), [](const TomlItem& one, const TomlItem& other) {
      return one.line < other.line;
    });
    std::vector<Rule> rules;
    for (const TomlItem& item : items)
      if (normal_word(item.key) == "rule") rules.push_back(rule_of(item));
    return rules;
  }

 private:
  [[noreturn]] void refuse(size_t line, std::string_view cause) const {
    fail(Fault::setting, "{}:{}: {}", printable(path_), line, cause);
  }

  std::vector<TomlItem> parse(std::string_view text) const {
    if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
      refuse(1, "it is saved as UTF-16; save it as UTF-8");
    if (text.find('\0') != std::string_view::npos) refuse(1, "it is binary, not a tuning file");
    for (size_t start = 0, line = 1; start < text.size(); ++line) {
      const size_t end = std::min(text.find('\n', start), text.size());
      if (end - start > most_line_bytes)
        refuse(line, fmt::format("the line is longer than {} bytes", most_line_bytes));
      start = end + 1;
    }
    TomlDocument document;
    Module("plumb_toml.so").function<ParseToml>("plumb_parse_toml")(text, document);
    if (!document.error.empty())
      refuse(document.error_line, "not valid TOML: " + printable(document.error));
    return std::move(document.items);
  }

  void check_keys(const std::vector<TomlItem>& items,
                  std::span<const std::string_view> keys) const {
    for (const TomlItem& item : items) {
      if (std::find(keys.begin(), keys.end(), normal_word(item.key)) != keys.end()) continue;
      std::string valid;
      for (const std::string_view key : keys) valid.append(valid.empty() ? "" : ", ").append(key);
      refuse(item.line, fmt::format("\"{}\" is no key here; the valid ones are {}",
                                    printable(item.key), valid));
    }
  }

  const TomlItem* find(const std::vector<TomlItem>& items, std::string_view key) const {
    const TomlItem* found = nullptr;
    for (const TomlItem& item : items) {
      if (normal_word(item.key) != key) continue;
      if (found) refuse(std::max(found->line, item.line), fmt::format("{} is given twice", key));
      found = &item;
    }
    return found;
  }

  const TomlItem& name_in(const TomlItem& rule, std::string_view key) const {
    const TomlItem* item = find(rule.members, key);
    if (!item) refuse(rule.line, fmt::format("the rule has no {}", key));
    if (item->type != TomlItem::text)
      refuse(item->line, fmt::format("{} must be a name in quotes", key));
    return *item;
  }

  template <class T>
  Interval<T> range_in(const TomlItem& rule, std::string_view key) const {
    const TomlItem* item = find(rule.members, key);
    if (!item) return {};
    constexpr auto limit = static_cast<uint64_t>(Interval<T>{}.most);
    const std::string text = normal_word(item->value);
    std::optional<uint64_t> least = parse_amount(text);
    std::optional<uint64_t> most = least;
    if (const size_t dots = text.find(".."); dots != std::string::npos) {
      least = dots == 0 ? 0 : parse_amount(text.substr(0, dots));
      most = dots + 2 == text.size() ? limit : parse_amount(text.substr(dots + 2));
    }
    if (!least || !most || *least > *most || *most > limit)
      refuse(item->line, fmt::format(R"({} must be a whole number up to {}, or a rising range )"
                                     R"(such as "2..4K", "..4K" or "2..")",
                                     key, limit));
    return {static_cast<T>(*least), static_cast<T>(*most)};
  }

  Rule rule_of(const TomlItem& item) const {
    if (item.type != TomlItem::list_element) refuse(item.line, "a rule starts with [[rule]]");
    check_keys(item.members, rule_keys);
    const TomlItem& name = name_in(item, "collective");
    const std::optional<Collective> collective = collective_named(normal_word(name.value));
    if (!collective || static_cast<size_t>(*collective) >= tabled_collectives)
      refuse(name.line, fmt::format("\"{}\" is no collective that has a choice of algorithms; "
                                    "`plumb algorithms` lists those",
                                    printable(name.value)));
    const TomlItem& algorithm = name_in(item, "algorithm");
    Choice choice;
    try {
      choice = parse_choice(*collective, algorithm.value);
    } catch (const Error& error) {
      refuse(algorithm.line, error.what());
    }
    return {*collective,
            choice.algorithm,
            range_in<size_t>(item, "bytes"),
            range_in<int>(item, "ranks"),
            range_in<int>(item, "nodes"),
            choice.radix,
            Rule::tuning};
  }

  const std::string& path_;
};

template <class T>
std::string range_line(std::string_view key, const Interval<T>& range) {
  if (range == Interval<T>{}) return {};
  if (range.least == range.most) return fmt::format("{} = {}\n", key, range.least);
  return fmt::format("{} = \"{}..{}\"\n", key, range.least,
                     range.most == Interval<T>{}.most ? "" : std::to_string(range.most));
}

}  // namespace

std::vector<Rule> read_tuning(const std::string& path) {
  return path.empty() ? std::vector<Rule>() : TuningReader(path).read();
}

std::string tuning_preamble() {
  return fmt::format(
      "# Plumb's choice of collective algorithms. PLUMB_TUNING=<this file> loads it.\n"
      "# The first rule that covers a call decides; other calls follow the built-in rules.\n"
      "version = {}\n",
      tuning_version);
}

std::string tuning_text(const Rule& rule) {
  const auto collective = static_cast<Collective>(std::countr_zero(rule.collectives.bits()));
  return fmt::format("[[rule]]\ncollective = \"{}\"\nalgorithm = \"{}\"\n{}{}{}",
                     name_of(collective), rule.choice().name(),
                     range_line("bytes", Interval<size_t>{rule.bytes.least, rule.bytes.most}),
                     range_line("ranks", rule.ranks), range_line("nodes", rule.nodes));
}

}  // namespace plumb
