#include "src/audit/report/merge.hpp"

namespace plumb::audit {

Task merge_bytes(Team team, std::function<std::string()> take,
                 std::function<void(std::string_view)> add) {
  std::string bytes;
  uint64_t length = 0;
  const int lowest_bit = team.rank() == 0 ? team.size() : team.rank() & -team.rank();
  for (int64_t distance = 1; distance < lowest_bit && team.rank() + distance < team.size();
       distance *= 2) {
    const int child = static_cast<int>(team.rank() + distance);
    co_await team.receive(child, Buffer::of(length));
    if (length == 0) continue;
    bytes.resize(length);
    co_await team.receive(child, Buffer(bytes.data(), length));
    add(bytes);
  }
  if (team.rank() == 0) co_return;

  bytes = take();
  length = bytes.size();
  co_await team.send(team.rank() - lowest_bit, Buffer::of(length));
  if (length != 0) co_await team.send(team.rank() - lowest_bit, Buffer(bytes.data(), length));
}

}  // namespace plumb::audit
