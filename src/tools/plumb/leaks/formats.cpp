#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "device/core/text.hpp"
#include "src/audit/report/json.hpp"
#include "src/audit/report/stacks.hpp"
#include "src/audit/report/wording.hpp"
#include "src/tools/plumb/leaks/suite.hpp"
#include "version.hpp"

namespace plumb::tool {
namespace {

using audit::Json;

// For text that is printable but for its line ends. XML has no way to write U+FFFE and U+FFFF.
std::string xml(std::string_view text) {
  return replaced(text, {{"&", "&amp;"},
                         {"<", "&lt;"},
                         {">", "&gt;"},
                         {"\"", "&quot;"},
                         {"\xef\xbf\xbe", "\\ufffe"},
                         {"\xef\xbf\xbf", "\\uffff"}});
}

std::string uri_path(std::string_view path) {
  std::string result;
  for (const char letter : path) {
    const bool is_plain = (letter > 0 && std::isalnum(letter) != 0) ||
                          std::string_view("/-._~").find(letter) != std::string_view::npos;
    result += is_plain ? std::string(1, letter)
                       : fmt::format("%{:02X}", static_cast<unsigned char>(letter));
  }
  return result;
}

// Printable lines, without the last line end.
std::string message_of(const audit::Group& leak) {
  std::string text = "Leaked " + audit::leak_lines({leak}, "").substr(2);
  text.pop_back();
  return text;
}

// SARIF reads brackets as links, and braces as places for arguments.
Json sarif_message(std::string_view text) {
  return {{"text",
           replaced(text, {{"\\", "\\\\"}, {"[", "\\["}, {"]", "\\]"}, {"{", "{{"}, {"}", "}}"}})}};
}

Json sarif_location(const Suite& suite, const audit::Frame& frame) {
  Json location{{"message", sarif_message(audit::frame_text(frame))}};
  if (frame.line <= 0) return location;
  const std::string path = suite.path_from_root(frame.file);
  location["physicalLocation"] = {
      {"artifactLocation", path.starts_with('/')
                               ? Json{{"uri", "file://" + uri_path(path)}}
                               : Json{{"uri", uri_path(path)}, {"uriBaseId", "SRCROOT"}}},
      {"region", {{"startLine", frame.line}}}};
  return location;
}

std::string rule_of(std::string kind) {
  std::ranges::replace(kind, ' ', '-');
  return "leak/" + kind;
}

Json sarif_result(const Suite& suite, const audit::Group& leak) {
  Json result{{"ruleId", rule_of(leak.first.kind)},
              {"level", "error"},
              {"message", sarif_message(message_of(leak))}};
  if (const audit::Frame* place = suite.place_of(leak))
    result["locations"] = Json::array({sarif_location(suite, *place)});
  Json frames = Json::array();
  for (const audit::Frame& frame : leak.first.stack)
    frames.push_back(
        {{"location", sarif_location(suite, frame)}, {"module", audit::json_text(frame.module)}});
  if (!frames.empty()) result["stacks"] = Json::array({Json{{"frames", frames}}});
  return result;
}

}  // namespace

std::string as_text(const Suite& suite) {
  const audit::LeakReport& total = suite.total;
  const std::string jobs = audit::counted(suite.jobs.size(), "job");
  const std::string aside =
      total.silenced() == 0 ? "" : fmt::format(" ({} suppressed)", total.silenced());
  const std::string unused = audit::unused_suppressions_line(total.suppressions);
  if (total.is_clean()) return fmt::format("plumb: no leaks in {}{}\n{}", jobs, aside, unused);
  const auto leaky =
      std::ranges::count_if(suite.jobs, [](const auto& job) { return !job.report.is_clean(); });
  return fmt::format("plumb: {} in {} of {}{}\n{}{}", audit::counted(total.leaked(), "leak"), leaky,
                     jobs, aside, audit::leak_lines(total.groups, "; --format json lists them all"),
                     unused);
}

std::string as_sarif(const Suite& suite) {
  Json results = Json::array();
  std::set<std::string> kinds;
  for (const audit::Group& leak : suite.total.groups) {
    results.push_back(sarif_result(suite, leak));
    kinds.insert(leak.first.kind);
  }
  Json rules = Json::array();
  for (const std::string& kind : kinds)
    rules.push_back({{"id", rule_of(kind)}, {"shortDescription", sarif_message("Leaked " + kind)}});
  const Json run{
      {"tool", {{"driver", {{"name", "Plumb"}, {"version", plumb_version}, {"rules", rules}}}}},
      {"originalUriBaseIds",
       {{"SRCROOT", {{"uri", "file://" + uri_path((suite.root / "").native())}}}}},
      {"results", results}};
  return Json{{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
              {"version", "2.1.0"},
              {"runs", Json::array({run})}}
             .dump(2) +
         "\n";
}

std::string as_github_annotations(const Suite& suite) {
  const auto property = [](std::string_view text) {
    return replaced(printable(text), {{"%", "%25"}, {":", "%3A"}, {",", "%2C"}});
  };
  std::string text;
  for (const audit::Group& leak : suite.total.groups) {
    text += "::error ";
    if (const audit::Frame* place = suite.place_of(leak))
      text +=
          fmt::format("file={},line={},", property(suite.path_from_root(place->file)), place->line);
    text += fmt::format("title={}::{}\n", property("Leaked " + leak.first.kind),
                        replaced(message_of(leak), {{"%", "%25"}, {"\n", "%0A"}}));
  }
  return text;
}

std::string as_junit(const Suite& suite) {
  std::string cases;
  size_t failures = 0;
  for (const Suite::Job& job : suite.jobs) {
    cases += fmt::format("    <testcase classname=\"plumb.leaks\" name=\"{}\"",
                         xml(printable(job.name())));
    if (job.report.is_clean()) {
      cases += "/>\n";
      continue;
    }
    ++failures;
    std::string lines;
    for (const audit::Group& leak : job.report.groups) lines += message_of(leak) + "\n";
    cases += fmt::format(">\n      <failure message=\"{}\">{}</failure>\n    </testcase>\n",
                         audit::counted(job.report.leaked(), "leak"), xml(lines));
  }
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite name=\"plumb leaks\" "
      "tests=\"{}\" failures=\"{}\" errors=\"0\">\n{}  </testsuite>\n</testsuites>\n",
      suite.jobs.size(), failures, cases);
}

std::string as_suppressions(const Suite& suite) {
  std::set<std::string> lines;
  for (const audit::Group& leak : suite.total.groups)
    lines.insert(audit::suppression_line_for(leak.first));
  std::string text = "version 2\n";
  for (const std::string& line : lines) text += line + "\n";
  return text;
}

}  // namespace plumb::tool
