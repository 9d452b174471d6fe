#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>

#include "abi/unsupported.hpp"
#include "device/core/settings.hpp"
#include "device/core/text.hpp"
#include "device/platform/module.hpp"
#include "device/transport/network.hpp"
#include "src/tools/plumb/command.hpp"
#include "src/tools/plumb/settings.hpp"
#include "version.hpp"

namespace plumb::tool {
namespace {

std::vector<Setting> users_settings() {
  std::vector<Setting> settings(settings_table().begin(), settings_table().end());
  std::erase_if(settings, [](const Setting& one) { return one.scope == Setting::internal; });
  std::sort(settings.begin(), settings.end(),
            [](const Setting& a, const Setting& b) { return a.name < b.name; });
  return settings;
}

std::string allowed_values(const Setting& setting) {
  if (setting.type == Setting::flag)
    return setting.range.empty() ? "0, 1" : fmt::format("0, 1, {}", setting.range);
  if (setting.type == Setting::text) return "text";
  return replaced(setting.range, {{"|", ", "}, {"..", " to "}});
}

void print_settings_page() {
  fmt::print(
      "# Settings\n\n"
      "Settings are environment variables. `plumb info` shows their present values, and\n"
      "`plumb info --markdown` writes this page from the table in `device/core/settings/`.\n\n"
      "Whole numbers take the suffixes K, M and G (powers of 1,024). An empty variable counts as\n"
      "unset. A bad value stops the job, and a mistyped name draws a suggestion. A setting with\n"
      "the scope *job* must be the same on every rank.\n\n"
      "| Name | Default | Values | Scope | Meaning |\n|---|---|---|---|---|\n");
  for (const Setting& setting : users_settings())
    fmt::print("| `{}` | {} | {} | {} | {} |\n", setting.name, setting.fallback,
               allowed_values(setting), setting.scope == Setting::job ? "job" : "rank",
               replaced(setting.help, {{"|", "\\|"}}));
}

void print_installation() {
  const std::string folder = library_folder();
  fmt::print("Plumb {}\nLibraries: {}\n", plumb_version, printable(folder));
  struct Part {
    const char *name, *file, *loss;
  };
  for (const Part& part : {
           Part{"libfabric", "plumb_ofi.so", "jobs cannot span hosts"},
           Part{"PMIx", "plumb_pmix.so", "Open MPI's mpirun and srun --mpi=pmix cannot start jobs"},
           Part{"libdw", "plumb_symbols.so", "reports name no source lines"},
       }) {
    const bool present = access(fmt::format("{}/{}", folder, part.file).c_str(), R_OK) == 0;
    fmt::print("{}: {}\n", part.name, present ? "yes" : fmt::format("missing, so {}", part.loss));
  }
}

// In a process of its own, since loading a provider may leak, or crash on a broken device.
void print_networks() {
  if (access((library_folder() + "/plumb_ofi.so").c_str(), R_OK) != 0) return;
  const Settings settings = Settings::from_environment();
  fmt::print("\n");
  std::fflush(stdout);
  const pid_t child = fork();
  if (child == 0) {
    try {
      fmt::print("{}", describe_networks(settings));
    } catch (const std::exception& error) {
      fmt::print("No provider can be used: {}\n", error.what());
    }
    std::fflush(stdout);
    _exit(0);
  }
  int status = 0;
  if (child < 0 || (waitpid(child, &status, 0) == child && status != 0))
    fmt::print("libfabric could not list its providers\n");
}

void print_settings() {
  remark_on_unknown_settings();
  const Settings values = Settings::from_environment();
  fmt::print("\nSettings:\n");
  for (const Setting& setting : users_settings()) {
    const std::string& value = values.text(setting.name);
    fmt::print("  {}={}  ({}{})\n      {}\n", setting.name, printable(value),
               allowed_values(setting),
               value == setting.fallback ? "" : fmt::format("; default '{}'", setting.fallback),
               setting.help);
  }
}

class InfoCommand : public Command {
  void declare(Flags& flags) override {
    flags.add("--unsupported", unsupported_, "List the MPI functions that Plumb lacks, one a line");
    flags.add("--markdown", markdown_, "Print the manual's page of settings");
  }

  int run() override {
    if (unsupported_) {
      for (const std::string_view name : abi::unsupported_functions) fmt::print("{}\n", name);
    } else if (markdown_) {
      print_settings_page();
    } else {
      print_installation();
      print_networks();
      print_settings();
    }
    return 0;
  }

  bool unsupported_ = false;
  bool markdown_ = false;
};

const Registration info_registration(
    "info", "Show the version, the optional parts, the networks and the settings",
    make_command<InfoCommand>);

}  // namespace
}  // namespace plumb::tool
