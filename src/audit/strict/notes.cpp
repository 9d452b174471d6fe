#include "src/audit/strict/notes.hpp"

namespace plumb::audit {

Notes::Notes(Device& device, CallSites& sites) : sites_(sites), mailbox_(device, Mailbox::checks) {
  listen(stack, [this](int from, std::string_view note) {
    const Site site = take<Site>(note);
    peers_sites_[{from, site}] = &*stacks_.emplace(note).first;
  });
  mailbox_.listen([this](int from, std::string_view note) {
    readers_.at(static_cast<size_t>(note[0]))(from, note.substr(1));
  });
}

void Notes::introduce(int rank, Site site) {
  if (!introduced_.insert({rank, site}).second) return;
  Findings one;
  one.add(sites_.subject(site, ""), {});
  send(rank, stack, site, one.encode());
}

Subject Notes::side(int rank, Site site, std::string detail) const {
  Findings one;
  if (const auto known = peers_sites_.find({rank, site}); known != peers_sites_.end())
    one.add_encoded(*known->second);
  Subject subject = one.empty() ? Subject() : one.groups().begin()->first;
  subject.detail = std::move(detail);
  return subject;
}

}  // namespace plumb::audit
