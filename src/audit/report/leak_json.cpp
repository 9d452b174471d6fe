#include <fmt/core.h>

#include <algorithm>

#include "device/core/text.hpp"
#include "src/audit/report/leak_report.hpp"
#include "src/audit/report/wording.hpp"

namespace plumb::audit {
namespace {

constexpr int json_version = 1;

// JSON cannot hold bytes that are not UTF-8, so those are spelled \xNN, as on the terminal.
std::string json_string(std::string_view text) {
  const auto is_control = [](unsigned char letter) { return letter < 0x20 || letter == 0x7f; };
  std::string quoted = "\"";
  while (!text.empty()) {
    const size_t plain = std::find_if(text.begin(), text.end(), is_control) - text.begin();
    for (const char letter : printable(text.substr(0, plain))) {
      if (letter == '"' || letter == '\\') quoted += '\\';
      quoted += letter;
    }
    if (plain == text.size()) break;
    quoted += fmt::format("\\u{:04x}", static_cast<int>(text[plain]));
    text.remove_prefix(plain + 1);
  }
  return quoted + '"';
}

std::string json_or_null(std::string_view text) {
  return text.empty() ? "null" : json_string(text);
}

// With an `indent`, each item has a line of its own.
template <class Items, class Write>
std::string json_array(const Items& items, Write write, std::string_view indent = "") {
  if (items.empty()) return "[]";
  const std::string gap = indent.empty() ? "" : fmt::format("\n{}  ", indent);
  std::string text = "[" + gap;
  for (const auto& item : items) {
    if (&item != &items.front()) text += gap.empty() ? ", " : "," + gap;
    text += write(item);
  }
  return text + (indent.empty() ? "]" : fmt::format("\n{}]", indent));
}

std::string json_set(const RankSet& set) {
  const auto write_run = [](const RankSet::Run& run) {
    return fmt::format(R"({{"first": {}, "width": {}, "stride": {}, "repeats": {}}})", run.first,
                       run.width, run.stride, run.repeats);
  };
  return fmt::format(R"({{"text": "{}", "count": {}, "runs": {}}})", set.text(RankSet::most_runs),
                     set.size(), json_array(set.runs(), write_run));
}

std::string json_frame(const Frame& frame) {
  const bool has_line = frame.line > 0;
  return fmt::format(R"({{"function": {}, "file": {}, "line": {}, "module": {}, "offset": {}}})",
                     json_or_null(frame.function), json_or_null(frame.file),
                     has_line ? std::to_string(frame.line) : "null", json_string(frame.module),
                     has_line ? "null" : std::to_string(frame.offset));
}

std::string json_group(const Group& group) {
  const auto& [subject, tally] = group;
  std::string text = fmt::format("{{\n      \"kind\": {}", json_string(subject.kind));
  const auto member = [&](std::string_view name, std::string_view value) {
    text += fmt::format(",\n      \"{}\": {}", name, value);
  };
  member("count", std::to_string(tally.count));
  member("count_per_rank", tally.each == 0 ? "null" : std::to_string(tally.each));
  member("ranks", json_set(tally.ranks));
  member("bytes", std::to_string(tally.bytes));
  member("names", json_array(tally.examples, json_string));
  member("has_more_names", tally.has_more_examples ? "true" : "false");
  if (subject.kind == unreceived_kind) {
    member("communicator", json_or_null(subject.detail));
    member("senders", json_set(tally.peers));
    member("tags", json_set(tally.tags));
  }
  member("call", json_or_null(subject.call));
  member("stack", json_array(subject.stack, json_frame, "      "));
  return text + "\n    }";
}

std::string json_suppression(const Suppression& suppression) {
  return fmt::format(R"({{"line": {}, "kind": {}, "pattern": {}, "suppressed": {}}})",
                     suppression.line, json_string(suppression.kind),
                     json_string(suppression.pattern), suppression.silenced);
}

}  // namespace

std::string LeakReport::json() const {
  return fmt::format(R"({{
  "format": "plumb-leaks",
  "version": {},
  "job_size": {},
  "leaked": {},
  "suppressed": {},
  "groups": {},
  "suppressions": {}
}}
)",
                     json_version, ranks_, leaked(), silenced(),
                     json_array(groups_, json_group, "  "),
                     json_array(suppressions_, json_suppression, "  "));
}

}  // namespace plumb::audit
