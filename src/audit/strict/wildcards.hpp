#pragma once

#include "src/audit/strict/verdict.hpp"

namespace plumb::audit {

// Chooses the sender for a receive from any source, and warns where there was a choice.
//
// Such a receive is kept from the matcher. Once it has a message it waits a moment for other
// senders, so a choice is only ever among messages that are all here. A later receive that could
// take one of its messages queues behind it, which keeps the standard's order.
class Wildcards final : Work {
 public:
  // How one receive or probe chooses.
  struct Choice {
    Site site = 0;
    // That many other ranks could send.
    int senders = 0;
    bool is_wanted = false;
    // Set by the first message.
    int64_t deadline = 0;
  };
  // It leaves the queue when it is destroyed.
  struct Posting : ListNode<Posting> {
    Envelope pattern;
    Buffer into;
    Receive receive;
    Choice choice;
  };

  Wildcards(Device& device, CallSites& sites, Verdicts& verdicts);

  void post(Posting& posting, const Party& party, Site site);
  // False if the matcher has it.
  bool withdraw(Posting& posting);
  const Message* probe(const Party& party, const Envelope& pattern);
  // A probe's message has been received.
  void forget_probe() { probed_.reset(); }

 private:
  struct Line {
    int64_t waits = 0;
    bool has_warned = false;
  };

  Choice choice_for(const Party& party, const Envelope& pattern, Site site);
  // Each sender's first.
  std::vector<const Message*> candidates_for(const Envelope& pattern, const Choice& choice);
  // Whether a receive that is queued before `end` could take one of these.
  bool is_queued_for(const Envelope& envelope, const Posting* end) const;
  // Null if it must wait, for a message or else for a moment.
  const Message* choose(const Envelope& pattern, Choice& choice, const Posting* own, bool& is_soon);
  const Message* pick(const std::vector<const Message*>& candidates, const Choice& choice);
  void run() override;

  Device& device_;
  CallSites& sites_;
  Verdicts& verdicts_;
  uint64_t seed_;
  int64_t patience_;
  uint64_t choices_made_ = 0;
  List<Posting, Posting> queue_;
  std::map<uint64_t, Line> lines_;
  // What the last wildcard probe showed, which the next receive must take.
  std::optional<Envelope> probed_;
};

}  // namespace plumb::audit
