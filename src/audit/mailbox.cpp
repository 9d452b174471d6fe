#include "src/audit/mailbox.hpp"

namespace plumb::audit {

Envelope Mailbox::envelope(int source) const {
  return {device_.job_view().context().on(Channel::control), source, topic_};
}

void Mailbox::listen(Reader reader) {
  reader_ = std::move(reader);
  inbox_ = std::make_unique_for_overwrite<char[]>(longest_note);
  expect();
}

void Mailbox::expect() {
  device_.messenger().start(receive_, envelope(any_source), Buffer(inbox_.get(), longest_note));
  if (receive_.done.is_set())
    device_.scheduler().defer(*this);
  else
    receive_.done.then(*this);
}

void Mailbox::run() {
  if (!receive_.truncated() && !receive_.failed())
    reader_(receive_.arrival().source, {inbox_.get(), receive_.arrival().bytes});
  expect();
}

void Mailbox::read_arrived() {
  while (receive_.done.is_set()) {
    unlink();
    run();
  }
}

void Mailbox::send(int rank, std::string note) {
  if (outbox_.size() >= next_sweep_) {
    outbox_.remove_if([](const Letter& letter) { return letter.send.done.is_set(); });
    next_sweep_ = 2 * outbox_.size() + 1;
  }
  Letter& letter = outbox_.emplace_back();
  letter.note = std::move(note);
  const View& job = device_.job_view();
  device_.messenger().start(letter.send, job.members()[rank], envelope(job.rank()),
                            Buffer(letter.note.data(), letter.note.size()));
}

}  // namespace plumb::audit
