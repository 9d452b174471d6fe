#include "src/audit/strict/verdict.hpp"

#include <algorithm>
#include <cstdio>
#include <sstream>

#include "src/audit/failure/failure.hpp"
#include "src/audit/report/failure_report.hpp"
#include "src/audit/report/stacks.hpp"
#include "src/audit/report/suppressions.hpp"
#include "src/audit/report/wording.hpp"

namespace plumb::audit {

Verdicts::Verdicts(Device& device, CallSites& sites, Warnings& warnings)
    : device_(device), sites_(sites), warnings_(warnings) {
  std::istringstream list(device.settings().text("PLUMB_CHECK_TOLERATE"));
  for (std::string pattern; std::getline(list >> std::ws, pattern, ',');)
    tolerated_paths_.push_back(pattern.substr(0, pattern.find_last_not_of(' ') + 1));
}

bool Verdicts::tolerates(const Stack& stack) const {
  const auto caller = std::ranges::find_if_not(stack, is_scaffolding);
  if (caller == stack.end()) return false;
  const std::string& path = caller->is_python() ? caller->file : caller->module;
  return std::ranges::any_of(tolerated_paths_, [&](const std::string& pattern) {
    return matches_glob(pattern, path) || matches_glob(pattern, base_name(path));
  });
}

bool Verdicts::tolerates(Site site) {
  const auto [entry, is_new] = tolerated_sites_.try_emplace(site);
  if (is_new) entry->second = tolerates(sites_.stack(site));
  return entry->second;
}

void Verdicts::convict(std::string message, std::vector<Subject> sides) {
  if (std::ranges::all_of(sides, [&](const Subject& side) { return tolerates(side.stack); }))
    return warnings_.warn({"warning", "", "has a mistake in tolerated code: " + message}, sides);
  std::fflush(stdout);
  if (!tell_failure(message, sides)) {
    std::vector<RankFailure> failures{
        {device_.job_view().rank(), std::move(message), std::move(sides)}};
    add_sources(failures);
    print_report(failure_report(failures));
  }
  device_.bootstrap().abort(1);
}

}  // namespace plumb::audit
