#include "device/core/settings.hpp"

#include <unistd.h>

#include <algorithm>
#include <optional>

#include "device/core/error.hpp"
#include "device/core/text.hpp"

namespace plumb {
namespace {

constexpr Setting table[] = {
#include "device/core/settings/audit.inc"
#include "device/core/settings/collective.inc"
#include "device/core/settings/device.inc"
#include "device/core/settings/dynamic.inc"
#include "device/core/settings/file.inc"
#include "device/core/settings/launch.inc"
#include "device/core/settings/network.inc"
#include "device/core/settings/record.inc"
#include "device/core/settings/window.inc"
};

const Setting* find_setting(std::string_view name) {
  for (const Setting& setting : table)
    if (setting.name == name) return &setting;
  return nullptr;
}

std::string describe_unknown(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Setting& setting : table)
    if (setting.scope != Setting::internal) names.push_back(setting.name);
  const std::string_view guess = nearest_word(name, names);
  return fmt::format(
      "{} is not a setting; {}", printable(name),
      guess.empty() ? "`plumb info` lists them" : fmt::format("did you mean {}?", guess));
}

size_t index_of_setting(std::string_view name) {
  const Setting* setting = find_setting(name);
  if (!setting) fail(Fault::setting, "{}", describe_unknown(name));
  return setting - table;
}

bool is_one_of(const std::string& word, std::string_view choices) {
  return word.find('|') == std::string::npos &&
         fmt::format("|{}|", choices).find(fmt::format("|{}|", word)) != std::string::npos;
}

// One spelling for each value, so that ranks can compare them.
std::string canonical(const Setting& setting, std::string_view given) {
  if (setting.type == Setting::text) return std::string(given);
  std::string word = normal_word(given);
  if (setting.type == Setting::flag) {
    if (is_one_of(word, "1|on|yes|true")) return "1";
    if (is_one_of(word, "0|off|no|false")) return "0";
    if (!word.empty() && word == setting.range) return word;
    fail(Fault::setting, "{}={} is not 0 or 1{}{}", setting.name, printable(given),
         setting.range.empty() ? "" : " or ", setting.range);
  }
  if (setting.type == Setting::choice) {
    if (is_one_of(word, setting.range)) return word;
    fail(Fault::setting, "{}={} is not one of {}", setting.name, printable(given), setting.range);
  }
  const size_t dots = setting.range.find("..");
  const std::optional<uint64_t> value = parse_amount(word);
  if (!value || value < parse_amount(setting.range.substr(0, dots)) ||
      value > parse_amount(setting.range.substr(dots + 2)))
    fail(Fault::setting, "{}={} is not a whole number in {}", setting.name, printable(given),
         setting.range);
  return std::to_string(*value);
}

template <class Visit>
void for_each_variable(Visit visit) {
  for (char** entry = environ; entry && *entry; ++entry) {
    const std::string_view text = *entry;
    const size_t equals = text.find('=');
    if (text.starts_with("PLUMB_") && equals != std::string_view::npos)
      visit(text.substr(0, equals), text.substr(equals + 1));
  }
}

}  // namespace

std::span<const Setting> settings_table() { return table; }

Settings::Settings() {
  for (const Setting& setting : table) values_.emplace_back(setting.fallback);
}

Settings Settings::from_environment() {
  Settings settings;
  for_each_variable([&](std::string_view name, std::string_view value) {
    if (find_setting(name) && !value.empty()) settings.set(name, value);
  });
  return settings;
}

Settings Settings::from_launcher() {
  Settings settings;
  for_each_variable([&](std::string_view name, std::string_view value) {
    const Setting* setting = find_setting(name);
    if (setting && setting->scope == Setting::internal && !value.empty()) settings.set(name, value);
  });
  return settings;
}

std::vector<std::string> Settings::unknown_in_environment() {
  std::vector<std::string> lines;
  for_each_variable([&](std::string_view name, std::string_view) {
    if (!find_setting(name)) lines.push_back(describe_unknown(name));
  });
  return lines;
}

void Settings::unset_unknown_variables() {
  std::vector<std::string> names;
  for_each_variable([&](std::string_view name, std::string_view) {
    if (!find_setting(name)) names.emplace_back(name);
  });
  for (const std::string& name : names) unsetenv(name.c_str());
}

Settings& Settings::set(std::string_view name, std::string_view value) {
  const size_t index = index_of_setting(name);
  values_[index] = canonical(table[index], value);
  return *this;
}

const std::string& Settings::text(std::string_view name) const {
  return values_[index_of_setting(name)];
}

int64_t Settings::integer(std::string_view name) const {
  return static_cast<int64_t>(parse_amount(text(name)).value());
}

}  // namespace plumb
