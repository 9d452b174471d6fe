#include "src/audit/strict/pending_buffers.hpp"

#include "src/events/application_call.hpp"

namespace plumb::audit {

PendingBuffers::Use PendingBuffers::check(Footprint footprint, bool is_written, Site site) const {
  show_to_sanitizer(footprint, is_written);
  if (!verdicts_ || footprint.empty()) return {};
  if (is_written && footprint.has_repeats()) {
    verdicts_->convict(
        "a receive buffer overlaps itself",
        {sites_.subject(site, "", "this call's datatype or blocks name a byte twice")});
    return {};
  }
  const Use* other = writer_in(footprint);
  if (!other && is_written) other = reader_in(footprint);
  if (!other) return {std::move(footprint), is_written, site};
  const auto verb = [](bool writes) { return writes ? "writes" : "reads"; };
  verdicts_->convict(
      "a buffer overlaps that of a pending operation",
      {sites_.subject(site, "", fmt::format("this call {} it", verb(is_written))),
       sites_.subject(other->site, "",
                      fmt::format("while this one, which {} it, has not been completed",
                                  verb(other->is_written)))});
  return {};
}

const PendingBuffers::Use* PendingBuffers::writer_in(const Footprint& footprint) const {
  if (written_.empty()) return nullptr;
  for (const Footprint::Run& run : footprint.runs())
    if (auto next = written_.lower_bound(run.end);
        next != written_.begin() && (--next)->second.end > run.start)
      return next->second.use;
  return nullptr;
}

// Only the nearest are looked at. A write into one that is missed shows in its checksum.
const PendingBuffers::Use* PendingBuffers::reader_in(const Footprint& footprint) const {
  constexpr int most_looked_at = 32;
  auto next = read_.lower_bound(footprint.runs().back().end);
  for (int count = 0; count < most_looked_at && next != read_.begin(); ++count)
    if ((--next)->second->footprint.meets(footprint)) return next->second;
  return nullptr;
}

Ref<PendingBuffers::Hold> PendingBuffers::hold(Use use, bool is_sealed) {
  if (use.footprint.empty()) return nullptr;
  Ref<Hold> hold = make_ref<Hold>(*this, std::move(use));
  if (is_sealed) hold->checksum_ = hold->use_.footprint.checksum();
  return hold;
}

PendingBuffers::Hold::Hold(PendingBuffers& buffers, Use use)
    : buffers_(&buffers), use_(std::move(use)) {
  if (!use_.is_written) {
    place_ = buffers.read_.emplace(use_.footprint.runs()[0].start, &use_);
    return;
  }
  for (const Footprint::Run& run : use_.footprint.runs())
    buffers.written_.emplace(run.start, Written{run.end, &use_});
}

void PendingBuffers::Hold::seal(Footprint part) {
  sealed_part_ = std::move(part);
  checksum_ = sealed().checksum();
}

void PendingBuffers::Hold::verify() const {
  if (!buffers_ || !checksum_ || sealed().checksum() == *checksum_) return;
  CallSites& sites = buffers_->sites_;
  std::vector<Subject> sides{sites.subject(use_.site, "", "the operation was started by")};
  if (ApplicationCall::current())
    sides.push_back(sites.subject(sites.current(), "", "the change was found by"));
  buffers_->verdicts_->convict("a buffer was changed while an operation was pending on it",
                               std::move(sides));
}

void PendingBuffers::Hold::conclude() {
  verify();
  let_go();
}

void PendingBuffers::Hold::let_go() {
  PendingBuffers* buffers = std::exchange(buffers_, nullptr);
  if (!buffers) return;
  if (!use_.is_written) {
    buffers->read_.erase(place_);
    return;
  }
  for (const Footprint::Run& run : use_.footprint.runs()) buffers->written_.erase(run.start);
}

}  // namespace plumb::audit
