#include "src/tools/plumbrun/environment.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "device/platform/module.hpp"

namespace plumb::launch {
namespace {

bool assigns(std::string_view assignment, std::string_view name) {
  return assignment.starts_with(name) && assignment.substr(name.size()).starts_with('=');
}

}  // namespace

Environment::Environment() {
  for (char** entry = environ; *entry; ++entry) assignments_.emplace_back(*entry);
}

std::string_view Environment::get(std::string_view name) const {
  for (const std::string_view assignment : assignments_)
    if (assigns(assignment, name)) return assignment.substr(name.size() + 1);
  return {};
}

void Environment::set(std::string_view name, std::string_view value) {
  std::string assignment = fmt::format("{}={}", name, value);
  unset(name);
  assignments_.push_back(std::move(assignment));
}

void Environment::assign(const std::vector<std::string>& assignments) {
  for (const std::string_view assignment : assignments)
    if (const size_t equals = assignment.find('='); equals != std::string_view::npos)
      set(assignment.substr(0, equals), assignment.substr(equals + 1));
}

void Environment::unset(std::string_view name) {
  std::erase_if(assignments_, [&](const std::string& one) { return assigns(one, name); });
}

void Environment::prepend(std::string_view name, std::string_view item) {
  const std::string list(get(name));
  const std::string head = fmt::format("{}:", item);
  if (list != item && !list.starts_with(head)) set(name, list.empty() ? item : head + list);
}

void put_plumb_in_front(Environment& environment) {
  const std::string folder = library_folder();
  environment.prepend("LD_LIBRARY_PATH", folder);
  environment.prepend("LD_AUDIT", folder + "/libplumb_redirect.so");
  environment.set(trap_variable, trap_value);
}

void tell_standing(Environment& environment, const Standing& standing) {
  for (const auto& [name, value] : {std::pair{"OMPI_COMM_WORLD_RANK", standing.rank},
                                    {"OMPI_COMM_WORLD_SIZE", standing.size},
                                    {"OMPI_COMM_WORLD_LOCAL_RANK", standing.local_rank},
                                    {"OMPI_COMM_WORLD_NODE_RANK", standing.local_rank},
                                    {"OMPI_COMM_WORLD_LOCAL_SIZE", standing.local_size},
                                    {"OMPI_UNIVERSE_SIZE", standing.universe_size},
                                    {"PMI_RANK", standing.rank},
                                    {"PMI_SIZE", standing.size},
                                    {"MPI_UNIVERSE_SIZE", standing.universe_size},
                                    {"MPI_LOCALRANKID", standing.local_rank},
                                    {"MPI_LOCALNRANKS", standing.local_size}})
    environment.set(name, std::to_string(value));
}

}  // namespace plumb::launch
