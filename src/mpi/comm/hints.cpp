#include "src/mpi/comm/hints.hpp"

#include "device/core/error.hpp"

namespace plumb::mpi {

HintedRules::HintedRules(const Info& hints) {
  constexpr std::string_view prefix = "plumb_";
  for (const auto& [key, value] : hints.entries()) {
    if (!key.starts_with(prefix)) continue;
    const std::optional<Collective> collective = collective_named(key.substr(prefix.size()));
    if (!collective || static_cast<size_t>(*collective) >= tabled_collectives) continue;
    try {
      parse_override(*collective, key, value, Rule::hint, rules_);
    } catch (const Error& error) {
      raise(MPI_ERR_INFO_VALUE, "info key {}", error.what());
    }
  }
}

}  // namespace plumb::mpi
