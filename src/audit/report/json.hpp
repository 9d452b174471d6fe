#pragma once

#include <nlohmann/json.hpp>

#include "src/audit/report/frame.hpp"
#include "src/audit/report/rank_set.hpp"

// What the reports' JSON formats have in common.
namespace plumb::audit {

using Json = nlohmann::ordered_json;

// JSON cannot hold bytes that are not UTF-8, so those are spelled \xNN, as on the terminal.
std::string json_text(std::string_view text);

inline Json text_or_null(std::string_view text) {
  return text.empty() ? Json() : Json(json_text(text));
}

template <class Items, class Convert>
Json json_array(const Items& items, Convert convert) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(convert(item));
  return array;
}

inline Json json_run(const RankSet::Run& run) {
  return {
      {"first", run.first}, {"width", run.width}, {"stride", run.stride}, {"repeats", run.repeats}};
}

inline Json json_set(const RankSet& set) {
  return {{"text", set.text(RankSet::most_runs)},
          {"count", set.size()},
          {"runs", json_array(set.runs(), json_run)}};
}

inline Json json_frame(const Frame& frame) {
  const bool has_line = frame.line > 0;
  return {{"function", text_or_null(frame.function)},
          {"file", text_or_null(frame.file)},
          {"line", has_line ? Json(frame.line) : Json()},
          {"module", json_text(frame.module)},
          {"offset", has_line ? Json() : Json(frame.offset)}};
}

}  // namespace plumb::audit
