#include <algorithm>

#include "device/core/error.hpp"
#include "device/core/text.hpp"
#include "src/audit/report/json.hpp"
#include "src/audit/report/leak_report.hpp"
#include "src/audit/report/wording.hpp"

namespace plumb::audit {
namespace {

constexpr int json_version = 1;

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
          {"by", suppression.is_by_caller},
          {"suppressed", suppression.silenced},
          {"used", suppression.is_used}};
}

[[noreturn]] void reject_report(std::string_view cause) {
  fail(Fault::invalid_argument, "{}", cause);
}

// A member that is null or missing reads as empty, or as 0.
template <class T>
T member(const Json& object, const char* name) {
  const auto found = object.find(name);
  return found == object.end() || found->is_null() ? T() : found->get<T>();
}

RankSet set_from(const Json& object, const char* name) {
  if (!object.contains(name)) return {};
  std::vector<RankSet::Run> runs;
  int64_t unlisted = member<int32_t>(object[name], "count");
  for (const Json& given : object[name].at("runs")) {
    const RankSet::Run run{member<int32_t>(given, "first"), member<int32_t>(given, "width"),
                           member<int32_t>(given, "stride"), member<int32_t>(given, "repeats")};
    if (run.first <= (runs.empty() ? -1 : runs.back().last()) || run.width < 1 || run.repeats < 1 ||
        (run.repeats > 1 && run.stride < run.width) || run.last() > INT32_MAX)
      reject_report(fmt::format("\"{}\" has runs that are no set", name));
    unlisted -= run.width * run.repeats;
    runs.push_back(run);
  }
  return {std::move(runs), std::max<int64_t>(unlisted, 0)};
}

Group group_from(const Json& json) {
  Subject subject{json.at("kind"), member<std::string>(json, "call"),
                  member<std::string>(json, "communicator")};
  if (printable(subject.kind) != subject.kind) reject_report("a group's kind is not plain text");
  for (const Json& frame : json.at("stack"))
    subject.stack.push_back({member<std::string>(frame, "module"), "",
                             member<uint64_t>(frame, "offset"),
                             member<std::string>(frame, "function"),
                             member<std::string>(frame, "file"), member<int>(frame, "line")});
  Tally tally{json.at("count"),
              member<uint64_t>(json, "count_per_rank"),
              member<uint64_t>(json, "bytes"),
              set_from(json, "ranks"),
              set_from(json, "senders"),
              set_from(json, "tags"),
              member<std::vector<std::string>>(json, "names"),
              member<bool>(json, "has_more_names")};
  if (tally.ranks.empty()) reject_report("a group has no ranks");
  return {std::move(subject), std::move(tally)};
}

Suppression suppression_from(const Json& json) {
  const auto silenced = member<uint64_t>(json, "suppressed");
  return {.line = json.at("line"),
          .kind = json.at("kind"),
          .pattern = json.at("pattern"),
          .is_by_caller = member<bool>(json, "by"),
          .silenced = silenced,
          .is_used = silenced != 0 || member<bool>(json, "used")};
}

}  // namespace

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

LeakReport LeakReport::from_json(std::string_view text) try {
  // Copying and printing a value recurse. This first pass keeps nothing, and so is linear.
  std::ignore = Json::parse(text, [](int depth, Json::parse_event_t, Json&) {
    if (depth > 32) reject_report("it is no leak report: it is nested too deeply");
    return false;
  });
  const Json json = Json::parse(text);
  if (!json.is_object() || json.value("format", Json()) != "plumb-leaks")
    reject_report("it is no leak report: its \"format\" is not \"plumb-leaks\"");
  if (json.at("version") != json_version)
    reject_report(fmt::format("it has version {}, but this Plumb reads version {}",
                              printable(json["version"].dump()), json_version));
  LeakReport report;
  report.command = member<std::string>(json, "command");
  report.ranks = json.at("job_size");
  for (const Json& group : json.at("groups")) report.groups.push_back(group_from(group));
  for (const Json& rule : json.at("suppressions"))
    report.suppressions.push_back(suppression_from(rule));
  return report;
} catch (const Json::exception& error) {
  // After the library's "[json.exception.parse_error.101] ".
  const std::string_view cause = error.what();
  reject_report("it is no leak report: " + printable(cause.substr(cause.find(' ') + 1, 200)));
}

std::string LeakReport::json() const {
  const Json report{{"format", "plumb-leaks"},
                    {"version", json_version},
                    {"command", text_or_null(command)},
                    {"job_size", ranks},
                    {"leaked", leaked()},
                    {"suppressed", silenced()},
                    {"groups", json_array(groups, json_group)},
                    {"suppressions", json_array(suppressions, json_suppression)}};
  return report.dump(2) + "\n";
}

}  // namespace plumb::audit
