#include "src/audit/profile/accounts.hpp"

#include <bit>

namespace plumb::audit {

Accounts::Accounts(int rank, int job_size)
    : rank_(rank),
      job_size_(job_size),
      ranks_per_bin_(Profile::ranks_per_bin(job_size)),
      bins_((job_size - 1) / ranks_per_bin_ + 1) {}

uint32_t Accounts::label(std::string text) {
  if (labels_.size() > most_labels && !labels_.contains(text)) text = Names::many_like(text);
  const auto [entry, is_new] = labels_.try_emplace(std::move(text), labels_.size());
  if (is_new) texts_.emplace_back(entry->first);
  return entry->second;
}

Row& Accounts::row(CallSites::Id site, uint32_t label) {
  if (site >= by_site_.size()) by_site_.resize(site + 1);
  SiteState& state = by_site_[site];
  if (state.latest && state.latest->label == label) return *state.latest;
  const auto key = [&] { return uint64_t{site} << 32 | label; };
  if (label != 0 && !rows_.contains(key()) && ++state.labels > Names::most)
    label = this->label(Names::many_like(texts_[label]));
  state.latest = &rows_[key()];
  state.latest->label = label;
  return *state.latest;
}

int64_t Accounts::take_unsettled(CallSites::Id site) {
  const int64_t time = std::exchange(by_site_[site].unsettled, 0);
  if (time != 0) row(site, 0).sums.time -= time;
  return time;
}

void Accounts::add_message(Row& row, int peer, size_t sent, size_t fetched) {
  if (&row == &uncounted_) return;
  ++row.sums.messages;
  row.sums.bytes_sent += sent;
  row.sums.bytes_received += fetched;
  ++sizes_[std::bit_width(std::max(sent, fetched))].messages;
  if (peer == unknown_rank) return;
  Bin& bin = bins_[peer / ranks_per_bin_];
  if (sent != 0 || fetched == 0) bin.sent.add({1, sent});
  if (fetched != 0) bin.fetched.add({1, fetched});
}

void Accounts::add_block(Row& row, int peer, size_t bytes) {
  if (&row != &uncounted_ && peer != unknown_rank && peer != rank_ && bytes != 0)
    bins_[peer / ranks_per_bin_].sent.add({1, bytes});
}

void Accounts::add_collective(Row& row, size_t sent, size_t received) {
  if (&row == &uncounted_) return;
  row.sums.bytes_sent += sent;
  row.sums.bytes_received += received;
  ++sizes_[std::bit_width(std::max(sent, received))].collectives;
}

void Accounts::add_algorithm(Row& row, Choice choice) {
  for (auto& [known, count] : row.algorithms)
    if (known.algorithm == choice.algorithm && known.radix == choice.radix)
      return static_cast<void>(++count);
  row.algorithms.emplace_back(choice, 1);
}

// If the late rank has waited for longer than this one since the two were in step, it would have
// come that much sooner but for its own cause.
void Accounts::add_waiting(Row& row, const Lateness& late) {
  if (late.nanoseconds <= 0) return;
  const int64_t straggled = std::min(late.straggled, late.nanoseconds);
  blame(row, late.straggler, straggled, late.straggler != late.rank);
  const int64_t rest = late.nanoseconds - straggled;
  const bool is_excused = late.cause != unknown_rank && late.cause != rank_;
  const int64_t inherited =
      is_excused ? std::clamp<int64_t>(late.excused_until - history_.total(), 0, rest) : 0;
  blame(row, late.cause, inherited, true);
  blame(row, late.rank, rest - inherited, false);
}

void Accounts::blame(Row& row, int rank, int64_t nanoseconds, bool is_indirect) {
  if (nanoseconds == 0) return;
  history_.add(rank, nanoseconds);
  if (&row == &uncounted_) return;
  const auto time = static_cast<uint64_t>(nanoseconds);
  row.sums.waiting += time;
  if (rank == unknown_rank) return;
  const Causes::Cause cause{rank, time, is_indirect ? time : 0};
  row.sums.causes.add(cause);
  causes_.add(cause);
  bins_[rank / ranks_per_bin_].caused += time;
}

Profile Accounts::profile(const CallSites& sites, uint64_t run, uint64_t in_mpi) const {
  Profile profile;
  uint64_t waiting = 0;
  for (const auto& [key, row] : rows_) {
    if (row.sums.calls == 0 && row.sums.time == 0) continue;
    SiteSums& sums = profile.sites[sites.subject(key >> 32, "", std::string(texts_[row.label]))];
    sums.add(row.sums);
    for (const auto& [choice, count] : row.algorithms) sums.algorithms[choice.name()] += count;
    waiting += row.sums.waiting;
  }
  const int own = rank_ / ranks_per_bin_;
  for (int index = 0; index < std::ssize(bins_); ++index) {
    const Bin& bin = bins_[index];
    if (bin.sent.messages != 0) profile.traffic[{own, index}].add(bin.sent);
    if (bin.fetched.messages != 0) profile.traffic[{index, own}].add(bin.fetched);
    if (bin.caused != 0) profile.bins[index].caused = bin.caused;
  }
  for (int bits = 0; bits < std::ssize(sizes_); ++bits)
    if (sizes_[bits].messages + sizes_[bits].collectives != 0) profile.sizes[bits] = sizes_[bits];
  profile.causes = causes_;
  // Threads that wait at once would add up to more.
  profile.add_rank(rank_, job_size_, {run, in_mpi, std::min(waiting, in_mpi)});
  return profile;
}

}  // namespace plumb::audit
