#include "src/mpi/file/observed.hpp"

#include "src/mpi/comm/party.hpp"

namespace plumb::mpi {
namespace {

Party party_of_file(File& file) {
  return {static_cast<const Object*>(&file),
          [](const void* owner) { return label_of(*static_cast<const Object*>(owner)); },
          &file.geometry(), file.geometry().rank()};
}

}  // namespace

void announce_collective(File& file) {
  if (collective_events) collective_events->using_file({party_of_file(file), Operation::blocking});
}

void announce_access(const AccessCall& call, std::optional<Operation::Form> collective) {
  if (!collective_events) return;
  FileCall told{party_of_file(call.file), collective};
  (call.direction == Direction::write ? told.bytes_written : told.bytes_read) =
      static_cast<size_t>(std::max<int64_t>(call.count, 0)) * call.type.size();
  collective_events->using_file(told);
}

}  // namespace plumb::mpi
