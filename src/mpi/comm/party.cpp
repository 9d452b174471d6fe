#include "src/mpi/comm/party.hpp"

namespace plumb::mpi {

std::string label_of(const Object& object) {
  const std::string_view kind = name_of(object.kind());
  if (object.is_predefined() && object.name().starts_with("MPI_"))
    return std::string(object.name());
  if (!object.name().empty()) return fmt::format("{} \"{}\"", kind, object.name());
  if (object.kind() != Kind::communicator) return fmt::format("an unnamed {}", kind);
  const auto& comm = static_cast<const Comm&>(object);
  if (comm.sides()) return "an unnamed intercommunicator";
  return fmt::format("an unnamed communicator of {} rank{}", comm.size(),
                     comm.size() == 1 ? "" : "s");
}

Party party_of(const Comm& comm) {
  return {static_cast<const Object*>(&comm),
          [](const void* owner) { return label_of(*static_cast<const Object*>(owner)); },
          comm.is_complete() ? &comm.geometry() : nullptr, comm.rank(), comm.sides()};
}

}  // namespace plumb::mpi
