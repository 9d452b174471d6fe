#pragma once

#include "src/audit/stack/call_sites.hpp"
#include "src/audit/warnings.hpp"
#include "src/events/checks.hpp"

namespace plumb::audit {

// Decides what follows from a mistake. One that lies wholly in code which the user cannot mend,
// such as the system's libraries, must not keep the user's own from being checked.
class Verdicts {
 public:
  Verdicts(Device& device, CallSites& sites, Warnings& warnings);

  // Prints a mistake with the calls that have a part in it, and ends the job with status 1. If
  // tolerated code made them all, it only warns.
  void convict(std::string message, std::vector<Subject> sides);
  void warn(Site site, std::string detail) {
    warnings_.warn(sites_.subject(site, "warning", std::move(detail)));
  }
  bool tolerates(Site site);

 private:
  bool tolerates(const Stack& stack) const;

  Device& device_;
  CallSites& sites_;
  Warnings& warnings_;
  std::vector<std::string> tolerated_paths_;
  std::unordered_map<Site, bool> tolerated_sites_;
};

}  // namespace plumb::audit
