#include "src/instance/summary.hpp"

#include <fmt/format.h>
#include <link.h>

#include "device/core/text.hpp"
#include "device/platform/module.hpp"
#include "device/platform/topology.hpp"
#include "version.hpp"

namespace plumb {
namespace {

std::string interfaces_in_use() {
  std::vector<std::string> found;
  const auto note = [](dl_phdr_info* object, size_t, void* list) {
    constexpr std::pair<std::string_view, std::string_view> known[] = {
        {"libmpi.so.40", "Open MPI's ABI"},      {"libmpi.so.12", "MPICH's ABI"},
        {"libmpich.so.12", "MPICH's ABI"},       {"libmpi_abi.so", "the standard ABI"},
        {"libplumb.so", "the device's own API"},
    };
    for (const auto& [file, abi] : known)
      if (std::string_view(basename(object->dlpi_name)).starts_with(file))
        static_cast<std::vector<std::string>*>(list)->push_back(fmt::format("{} ({})", abi, file));
    return 0;
  };
  dl_iterate_phdr(note, &found);
  return found.empty() ? "" : fmt::format(", with {}", fmt::join(found, " and "));
}

std::string hosts_of(const Job& job, Bootstrap& bootstrap) {
  constexpr int most_named = 8;
  std::vector<int> counts;
  for (int rank = 0; rank < job.size(); ++rank) {
    counts.resize(std::max<size_t>(counts.size(), job.node_of(rank) + 1));
    ++counts[job.node_of(rank)];
  }
  std::string text = fmt::format("{} rank{} on {} host{}:", job.size(), job.size() == 1 ? "" : "s",
                                 counts.size(), counts.size() == 1 ? "" : "s");
  for (int node = 0; node < std::min<int64_t>(std::ssize(counts), most_named); ++node)
    text += fmt::format(" {}:{}", bootstrap.host_of(job.ranks_on(node).front()), counts[node]);
  return std::ssize(counts) > most_named ? text + " ..." : text;
}

std::string own_binding() {
  const Processors allowed = allowed_processors();
  const long online = sysconf(_SC_NPROCESSORS_ONLN);
  if (std::ssize(allowed) >= online)
    return fmt::format("none; rank 0 may run on all {} processors", online);
  return fmt::format("rank 0 runs on {} of the {} processors: {}", allowed.size(), online,
                     as_ranges(allowed));
}

}  // namespace

std::string summary_of_job(Device& device) {
  const Job& job = device.directory().own_job();
  std::string text;
  const auto add = [&](std::string_view subject, std::string_view fact) {
    text += fmt::format("plumb: {:<11} {}\n", subject, printable(fact));
  };
  add("library:",
      fmt::format("Plumb {} in {}{}", plumb_version, library_folder(), interfaces_in_use()));
  add("launcher:", device.bootstrap().identity().launcher_name);
  add("hosts:", hosts_of(job, device.bootstrap()));
  add("binding:", own_binding());

  std::vector<std::string> transports;
  std::vector<std::string> fallbacks;
  for (const auto& transport : device.connections().transports()) {
    const Transport::Account account = transport->account();
    transports.push_back(fmt::format("{}{}", transport->name(),
                                     account.means.empty() ? "" : " (" + account.means + ")"));
    fallbacks.insert(fallbacks.end(), account.fallbacks.begin(), account.fallbacks.end());
  }
  add("transports:", fmt::format("{}", fmt::join(transports, ", ")));

  if (job.ranks_on(0).size() > 1) {
    const Abilities& abilities = device.algorithm_tables().conditions();
    if (!abilities.cross_process_copy)
      fallbacks.emplace_back(
          "cross-process copy is denied or off, so large messages are copied twice");
    if (!abilities.node_areas)
      fallbacks.emplace_back("there are no node areas, so collectives use messages");
    if (abilities.shared_cores)
      fallbacks.emplace_back("ranks share processors, so a waiting rank yields");
  }
  if (fallbacks.empty()) fallbacks.emplace_back("none");
  for (const std::string& fallback : fallbacks) add("fallback:", fallback);
  return text;
}

}  // namespace plumb
