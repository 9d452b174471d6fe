// New processes and the name service, through the launcher.
#include <algorithm>
#include <climits>

#include "device/bootstrap/pmix/pmix_bootstrap.hpp"
#include "device/core/error.hpp"
#include "device/core/text.hpp"

namespace plumb {
namespace {

std::string_view variable_name(std::string_view entry) { return entry.substr(0, entry.find('=')); }

// One command in the form that PMIx_Spawn reads.
class Application {
 public:
  Application(const SpawnCommand& command, const std::string& parent_port)
      : processes_(command.processes), directory_(command.directory), words_(command.arguments) {
    set("PLUMB_PMIX_PARENT_PORT=" + parent_port);
    for (const std::string& entry : command.environment) set(entry);
    // The children get the launcher's environment, which may lead to another libmpi.
    for (char** entry = environ; *entry; ++entry) {
      const std::string_view name = variable_name(*entry);
      if (name.starts_with("PLUMB_") || name.starts_with("FI_") || name == "LD_LIBRARY_PATH" ||
          name == "LD_PRELOAD" || name == "LD_AUDIT")
        set(*entry);
    }
    char here[PATH_MAX];
    if (directory_.empty() && getcwd(here, sizeof here)) directory_ = here;
  }

  pmix_app_t describe() {
    pmix_app_t application{};
    application.cmd = words_.front().data();
    application.argv = point_to(words_, word_pointers_);
    application.env = point_to(variables_, variable_pointers_);
    application.cwd = directory_.data();
    application.maxprocs = processes_;
    return application;
  }

 private:
  // The first value given for a name stands.
  void set(std::string entry) {
    const auto same = [&](const std::string& other) {
      return variable_name(other) == variable_name(entry);
    };
    if (std::none_of(variables_.begin(), variables_.end(), same))
      variables_.push_back(std::move(entry));
  }
  static char** point_to(std::vector<std::string>& texts, std::vector<char*>& pointers) {
    for (std::string& text : texts) pointers.push_back(text.data());
    pointers.push_back(nullptr);
    return pointers.data();
  }

  int processes_;
  std::string directory_;
  std::vector<std::string> words_;
  std::vector<std::string> variables_;
  std::vector<char*> word_pointers_;
  std::vector<char*> variable_pointers_;
};

std::string service_key(const std::string& service) {
  std::string key = "plumb.name." + service;
  if (key.size() > PMIX_MAX_KEYLEN)
    fail(Fault::invalid_argument, "a service name has {} characters; PMIx allows {}",
         service.size(), PMIX_MAX_KEYLEN - (key.size() - service.size()));
  return key;
}

}  // namespace

void PmixBootstrap::refuse_under_slurm(std::string_view service) const {
  if (is_under_slurm())
    fail(Fault::unavailable, "srun offers no {}; start the job with PLUMB_LAUNCHER=mpirun plumbrun",
         service);
}

void PmixBootstrap::spawn(const std::vector<SpawnCommand>& commands,
                          const std::string& parent_port) {
  refuse_under_slurm("way to spawn processes");
  std::deque<Application> owners;
  std::vector<pmix_app_t> applications;
  applications.reserve(commands.size());
  for (const SpawnCommand& command : commands)
    applications.push_back(owners.emplace_back(command, parent_port).describe());
  pmix_nspace_t child{};
  check_pmix(PMIx_Spawn(nullptr, 0, applications.data(), applications.size(), child),
             fmt::format("the launcher cannot start {}", printable(applications.front().cmd)));
}

bool PmixBootstrap::publish_name(const std::string& service, const std::string& port) {
  // Some launchers would take a second port for a name.
  if (std::string known; lookup_name(service, known)) return false;
  PmixAttributes entry;
  entry.text(service_key(service).c_str(), port).range(PMIX_RANGE_SESSION);
  const pmix_status_t status = PMIx_Publish(entry.data(), entry.size());
  if (status == PMIX_ERR_DUPLICATE_KEY) return false;
  check_pmix(status, "cannot publish a service name");
  return true;
}

bool PmixBootstrap::unpublish_name(const std::string& service) {
  if (std::string known; !lookup_name(service, known)) return false;
  std::string key = service_key(service);
  char* keys[] = {key.data(), nullptr};
  PmixAttributes scope;
  scope.range(PMIX_RANGE_SESSION);
  check_pmix(PMIx_Unpublish(keys, scope.data(), scope.size()), "cannot withdraw a service name");
  return true;
}

bool PmixBootstrap::lookup_name(const std::string& service, std::string& port) {
  refuse_under_slurm("name service");
  pmix_pdata_t entry{};
  service_key(service).copy(entry.key, PMIX_MAX_KEYLEN);
  PmixAttributes scope;
  scope.range(PMIX_RANGE_SESSION);
  const bool found = PMIx_Lookup(&entry, 1, scope.data(), scope.size()) == PMIX_SUCCESS &&
                     entry.value.type == PMIX_STRING;
  if (found) port = entry.value.data.string;
  PMIX_VALUE_DESTRUCT(&entry.value);
  return found;
}

}  // namespace plumb
