#include "src/audit/board.hpp"

#include "device/collective/share_memory.hpp"
#include "device/core/error.hpp"
#include "device/platform/clock.hpp"
#include "src/audit/report/hang_report.hpp"

namespace plumb::audit {
namespace {

RankMap ranks_on_own_node(Device& device) {
  const Job& job = device.directory().own_job();
  return RankMap(job.ranks_on(job.node_of(device.job_view().rank())));
}

}  // namespace

Board::Board(Device& device)
    : ranks_(ranks_on_own_node(device)), own_place_(ranks_.find(device.job_view().rank())) {
  Operation operation(device.job_view(), Operation::nonblocking);
  memory_ = share_memory(Team(operation, ranks_, own_place_), "plumb-waits",
                         sizeof(Head) + ranks_.size() * sizeof(Place));
  if (!memory_.data()) fail(Fault::unreachable, "rank {} could not make shared memory", ranks_[0]);
}

void Board::post(std::string_view notice) {
  Place& place = at(own_place_);
  ++place.version;
  place.length = static_cast<uint32_t>(notice.size());
  for (size_t index = 0; index < notice.size(); ++index)
    place.notice[index].store(notice[index], std::memory_order_release);
  ++place.version;
}

void Board::post(Calm calm) { at(own_place_).calm = uint64_t{calm.epoch} << 32 | calm.rounds; }

Board::Calm Board::calm_of(int place) const {
  const uint64_t word = at(place).calm;
  return {static_cast<uint32_t>(word >> 32), static_cast<uint32_t>(word)};
}

Findings Board::read() const {
  Findings findings;
  for (int index = 0; index < ranks_.size(); ++index) {
    const Place& place = at(index);
    const uint32_t version = place.version;
    std::string notice(place.length, '\0');
    for (size_t byte = 0; byte < notice.size(); ++byte)
      notice[byte] = place.notice[byte].load(std::memory_order_acquire);
    // A notice changes only when something has moved on its rank.
    const int64_t expiry = place.expiry;
    if (notice.empty() || (expiry != 0 && expiry < now_nanoseconds()) || version % 2 != 0 ||
        place.version != version)
      findings.add({hang_kind::busy}, Tally::on(ranks_[index]));
    else
      findings.add_encoded(notice);
  }
  return findings;
}

bool Board::claim_report(int64_t waiting_since, int64_t now, int64_t least_interval) {
  int64_t last = head().last_report;
  return waiting_since > last && (last == 0 || now - last >= least_interval) &&
         head().last_report.compare_exchange_strong(last, now);
}

bool Board::is_news(uint64_t fingerprint) {
  for (const std::atomic<uint64_t>& earlier : head().fingerprints)
    if (earlier == fingerprint) return false;
  head().fingerprints[head().reports++ % head().fingerprints.size()] = fingerprint;
  return true;
}

}  // namespace plumb::audit
