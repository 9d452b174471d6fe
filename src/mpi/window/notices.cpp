#include "src/mpi/window/notices.hpp"

namespace plumb::mpi {

Notices::Notices(ControlChannel channel, const NodeArea& area)
    : channel_(channel), area_(area), runner_(channel, area), task_(serve()) {
  task_.start();
}

Task Notices::serve() {
  std::atomic<uint64_t>& seen = area_[channel_.rank()].notices_seen;
  Receive notice;
  DelegationRange range;
  for (uint64_t count = 1;; ++count) {
    channel_.start(notice, any_source, ControlChannel::notice_tag, Buffer::of(range));
    co_await notice.done;
    if (notice.arrival().bytes != 0) runner_.run(notice.arrival().source, range);
    // After the attempt, so that an origin that withdrew in time sees this count move.
    seen.store(count, std::memory_order_release);
  }
}

bool Notices::send(int rank, const Buffer& range) {
  if (sent_.empty()) sent_.resize(channel_.size());
  if (!channel_.try_send(rank, ControlChannel::notice_tag, range)) return false;
  ++sent_[rank];
  return true;
}

void Notices::close(Comm& comm) {
  for (size_t rank = 0; rank < sent_.size(); ++rank)
    if (sent_[rank] != 0) area_[static_cast<int>(rank)].notices_sent += sent_[rank];
  wait_for_all(comm);
  const RankState& own = area_[channel_.rank()];
  channel_.progress().wait_until([&] { return own.notices_seen == own.notices_sent; });
}

}  // namespace plumb::mpi
