#include <algorithm>
#include <nlohmann/json.hpp>

#include "device/core/text.hpp"
#include "src/audit/report/leak_report.hpp"
#include "src/audit/report/wording.hpp"

namespace plumb::audit {
namespace {

using Json = nlohmann::ordered_json;

constexpr int json_version = 1;

// JSON cannot hold bytes that are not UTF-8, so those are spelled \xNN, as on the terminal.
std::string json_text(std::string_view text) {
  const auto is_control = [](unsigned char letter) { return letter < 0x20 || letter == 0x7f; };
  std::string valid;
  while (!text.empty()) {
    const size_t plain = std::find_if(text.begin(), text.end(), is_control) - text.begin();
    valid.append(printable(text.substr(0, plain))).append(text.substr(plain, 1));
    text.remove_prefix(std::min(plain + 1, text.size()));
  }
  return valid;
}

Json text_or_null(std::string_view text) { return text.empty() ? Json() : Json(json_text(text)); }

template <class Items, class Convert>
Json json_array(const Items& items, Convert convert) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(convert(item));
  return array;
}

Json json_run(const RankSet::Run& run) {
  return {
      {"first", run.first}, {"width", run.width}, {"stride", run.stride}, {"repeats", run.repeats}};
}

Json json_set(const RankSet& set) {
  return {{"text", set.text(RankSet::most_runs)},
          {"count", set.size()},
          {"runs", json_array(set.runs(), json_run)}};
}

Json json_frame(const Frame& frame) {
  const bool has_line = frame.line > 0;
  return {{"function", text_or_null(frame.function)},
          {"file", text_or_null(frame.file)},
          {"line", has_line ? Json(frame.line) : Json()},
          {"module", json_text(frame.module)},
          {"offset", has_line ? Json() : Json(frame.offset)}};
}

Json json_group(const Group& group) {
  const auto& [subject, tally] = group;
  Json json{{"kind", subject.kind},
            {"count", tally.count},
            {"count_per_rank", tally.each == 0 ? Json() : Json(tally.each)},
            {"ranks", json_set(tally.ranks)},
            {"bytes", tally.bytes},
            {"names", json_array(tally.examples, json_text)},
            {"has_more_names", tally.has_more_examples}};
  if (subject.kind == unreceived_kind) {
    json["communicator"] = text_or_null(subject.detail);
    json["senders"] = json_set(tally.peers);
    json["tags"] = json_set(tally.tags);
  }
  json["call"] = text_or_null(subject.call);
  json["stack"] = json_array(subject.stack, json_frame);
  return json;
}

Json json_suppression(const Suppression& suppression) {
  return {{"line", suppression.line},
          {"kind", suppression.kind},
          {"pattern", json_text(suppression.pattern)},
          {"suppressed", suppression.silenced}};
}

}  // namespace

std::string LeakReport::json() const {
  const Json report{{"format", "plumb-leaks"},
                    {"version", json_version},
                    {"job_size", ranks_},
                    {"leaked", leaked()},
                    {"suppressed", silenced()},
                    {"groups", json_array(groups_, json_group)},
                    {"suppressions", json_array(suppressions_, json_suppression)}};
  return report.dump(2) + "\n";
}

}  // namespace plumb::audit
