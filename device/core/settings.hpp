#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace plumb {

// One row of the table of PLUMB_* variables.
struct Setting {
  enum Type { flag, integer, choice, text };
  enum Scope {
    local,     // may differ between ranks
    job,       // must be the same on every rank
    internal,  // set by Plumb's own tools, and not listed for users
  };
  std::string_view name;
  Type type;
  Scope scope;
  std::string_view fallback;
  // For an integer "least..most", for a choice "one|two", for a flag any level beyond 1.
  std::string_view range;
  std::string_view help;
};

std::span<const Setting> settings_table();

// The value of each setting. Look-ups are by name, so read them at start-up, not on a hot path.
class Settings {
 public:
  // Every setting at its default.
  Settings();
  // Throws Fault::setting on a bad value. An empty variable counts as unset.
  static Settings from_environment();
  // Only those that a launcher sets, which are enough to join the job.
  static Settings from_launcher();
  // A line for each PLUMB_* variable in the environment that is no setting, with a suggestion.
  static std::vector<std::string> unknown_in_environment();
  static void unset_unknown_variables();

  // Throws Fault::setting on a bad name or value. Integers take the suffixes K, M and G.
  Settings& set(std::string_view name, std::string_view value);

  const std::string& text(std::string_view name) const;
  int64_t integer(std::string_view name) const;
  bool flag(std::string_view name) const { return text(name) == "1"; }

 private:
  std::vector<std::string> values_;
};

}  // namespace plumb
