#include "device/message/matcher.hpp"

#include <new>

namespace plumb {
namespace {

Envelope in_form(Envelope envelope, int form) {
  if (form & 1) envelope.source = any_source;
  if (form & 2) envelope.tag = any_tag;
  return envelope;
}

}  // namespace

EnvelopeIndex::EnvelopeIndex() : buckets_(new List<IndexEntry, IndexEntry>[mask_ + 1]) {}

// Without memory the chains just get longer.
void EnvelopeIndex::grow() noexcept {
  const size_t old_count = mask_ + 1;
  std::unique_ptr<List<IndexEntry, IndexEntry>[]> old(
      new (std::nothrow) List<IndexEntry, IndexEntry>[2 * old_count]);
  if (!old) return;
  old.swap(buckets_);
  mask_ = 2 * old_count - 1;
  for (size_t index = 0; index < old_count; ++index)
    while (IndexEntry* entry = old[index].pop_front()) bucket(entry->key).push_back(*entry);
}

Posted* Matcher::find_among_wild(Envelope envelope) const {
  Posted* earliest = nullptr;
  for (int form = 0; form < envelope_forms; ++form) {
    if ((form == 0 ? posted_.size() - posted_wild_ : posted_by_form_[form]) == 0) continue;
    auto* found = static_cast<Posted*>(posted_.find(in_form(envelope, form)));
    if (found && (!earliest || found->order < earliest->order)) earliest = found;
  }
  return earliest;
}

void Matcher::file_wild(Message& message, int form) {
  Message::Place& place = message.wild[form - 1];
  place.key = in_form(message.envelope(), form);
  place.message = &message;
  parked_.add(place);
}

void Matcher::park(Message& message) {
  const unsigned forms = wild_forms_[channel_of(message.envelope())];
  if (forms != 0) message.wild = std::make_unique<Message::Place[]>(envelope_forms - 1);
  message.exact.message = &message;
  parked_.add(message.exact);
  arrivals_.push_back(message);
  for (int form = 1; forms >> form != 0; ++form)
    if (forms >> form & 1) file_wild(message, form);
}

void Matcher::unpark(Message& message) {
  message.unlink();
  parked_.remove(message.exact);
  for (int form = 1; message.wild && form < envelope_forms; ++form)
    if (message.wild[form - 1].linked()) parked_.remove(message.wild[form - 1]);
}

Message* Matcher::find_parked(Envelope pattern) {
  const int form = form_of(pattern);
  const size_t channel = channel_of(pattern);
  if (form != 0 && !(wild_forms_[channel] >> form & 1)) {
    // The oldest message often matches, and then the channel is spared a further index.
    Message* oldest = arrivals_.first();
    if (in_form(oldest->envelope(), form) == pattern) return oldest;
    for (Message* message = oldest; message; message = arrivals_.after(*message))
      if (channel_of(message->envelope()) == channel && !message->wild)
        message->wild = std::make_unique<Message::Place[]>(envelope_forms - 1);
    for (Message* message = oldest; message; message = arrivals_.after(*message))
      if (channel_of(message->envelope()) == channel) file_wild(*message, form);
    wild_forms_[channel] |= 1 << form;
  }
  IndexEntry* found = parked_.find(pattern);
  return found ? static_cast<Message::Place*>(found)->message : nullptr;
}

}  // namespace plumb
