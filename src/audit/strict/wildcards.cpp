#include "src/audit/strict/wildcards.hpp"

#include <algorithm>
#include <set>

#include "device/platform/clock.hpp"
#include "device/platform/processor.hpp"

namespace plumb::audit {
namespace {

// Whether one message could fit both. Either may have wildcards.
bool overlap(const Envelope& a, const Envelope& b) {
  return a.context == b.context &&
         (a.source == b.source || a.source == any_source || b.source == any_source) &&
         (a.tag == b.tag || a.tag == any_tag || b.tag == any_tag);
}

}  // namespace

Wildcards::Wildcards(Device& device, CallSites& sites, Verdicts& verdicts)
    : device_(device),
      sites_(sites),
      verdicts_(verdicts),
      seed_(device.settings().integer("PLUMB_CHECK_SEED")),
      patience_(device.settings().integer("PLUMB_CHECK_RACE_MILLISECONDS") * 1'000'000) {}

Wildcards::Choice Wildcards::choice_for(const Party& party, const Envelope& pattern, Site site) {
  if (pattern.source != any_source) return {};
  // More would make each arrival slow.
  constexpr int most_queued = 64;
  int queued = 0;
  for (const Posting* at = queue_.first(); at; at = queue_.after(*at))
    if (++queued == most_queued) return {};
  return {site, party.sides ? party.sides->remote->size() : party.size() - 1,
          seed_ != 0 || !(lines_[sites_.innermost(site)].has_warned || verdicts_.tolerates(site))};
}

bool Wildcards::is_queued_for(const Envelope& envelope, const Posting* end) const {
  for (const Posting* at = queue_.first(); at != end; at = queue_.after(*at))
    if (overlap(at->pattern, envelope)) return true;
  return false;
}

std::vector<const Message*> Wildcards::candidates_for(const Envelope& pattern,
                                                      const Choice& choice) {
  constexpr int most_looked_at = 1024;
  const Message* first = device_.messenger().probe(pattern);
  if (!first) return {};
  std::vector<const Message*> candidates{first};
  if (!choice.is_wanted) return candidates;
  std::set<int> sources{first->envelope().source};
  const auto& messages = device_.messenger().matcher().messages();
  int count = 0;
  for (const Message* at = messages.after(*first); at && ++count < most_looked_at;
       at = messages.after(*at))
    if (overlap(pattern, at->envelope()) && sources.insert(at->envelope().source).second)
      candidates.push_back(at);
  return candidates;
}

const Message* Wildcards::choose(const Envelope& pattern, Choice& choice, const Posting* own,
                                 bool& is_soon) {
  const std::vector<const Message*> candidates = candidates_for(pattern, choice);
  if (candidates.empty()) return nullptr;
  if (std::ranges::any_of(
          candidates, [&](const Message* one) { return is_queued_for(one->envelope(), own); })) {
    is_soon = true;
    return nullptr;
  }
  if (!choice.is_wanted) return candidates[0];
  if (probed_ && overlap(pattern, *probed_))
    if (const Message* shown =
            device_.messenger().probe({pattern.context, probed_->source, pattern.tag});
        shown && !is_queued_for(shown->envelope(), own))
      return shown;

  Line& line = lines_[sites_.innermost(choice.site)];
  const auto others = std::ranges::count_if(candidates, [&](const Message* one) {
    return one->from != static_cast<ProcessId>(device_.job_view().rank());
  });
  const bool has_enough =
      others >= choice.senders || (seed_ == 0 && (candidates.size() > 1 || line.has_warned));
  if (has_enough) return pick(candidates, choice);
  // A line's waits get shorter, so that their sum is bounded, or with a seed grows very slowly.
  const int64_t now = now_nanoseconds();
  if (choice.deadline == 0) {
    ++line.waits;
    choice.deadline = now + patience_ / line.waits / (seed_ == 0 ? line.waits : 1);
  }
  if (now >= choice.deadline) return pick(candidates, choice);
  is_soon = true;
  return nullptr;
}

const Message* Wildcards::pick(const std::vector<const Message*>& candidates,
                               const Choice& choice) {
  ++choices_made_;
  const auto rank_of = [&](const Message* message) {
    const std::array<uint64_t, 3> words{seed_, choices_made_,
                                        static_cast<uint64_t>(message->envelope().source)};
    return std::hash<std::string_view>()(
        {reinterpret_cast<const char*>(words.data()), sizeof words});
  };
  const Message* chosen = seed_ == 0 ? candidates[0] : std::ranges::min(candidates, {}, rank_of);
  if (candidates.size() == 1 ||
      std::exchange(lines_[sites_.innermost(choice.site)].has_warned, true))
    return chosen;
  const auto name_of = [&](const Message* message) {
    return device_.directory().in_own_job(message->from)
               ? fmt::format("rank {}", static_cast<int>(message->from))
               : "another job";
  };
  verdicts_.warn(choice.site,
                 fmt::format("matched a wildcard with {}, and could have with {}; {}",
                             name_of(chosen), name_of(candidates[candidates[0] == chosen ? 1 : 0]),
                             seed_ == 0 ? "PLUMB_CHECK_SEED=N tries other matches"
                                        : fmt::format("PLUMB_CHECK_SEED={} chose it", seed_)));
  return chosen;
}

void Wildcards::post(Posting& posting, const Party& party, Site site) {
  posting.choice = choice_for(party, posting.pattern, site);
  queue_.push_back(posting);
  const bool is_direct = !posting.choice.is_wanted && !is_queued_for(posting.pattern, &posting);
  if (is_direct) {
    posting.unlink();
    device_.messenger().start(posting.receive, posting.pattern, posting.into);
  } else if (!linked() || device_.messenger().probe(posting.pattern)) {
    run();
  }
  if (probed_ && overlap(posting.pattern, *probed_)) forget_probe();
}

void Wildcards::run() {
  unlink();
  Messenger& messenger = device_.messenger();
  bool is_soon = false;
  for (Posting* next = queue_.first(); next;) {
    Posting& posting = *std::exchange(next, queue_.after(*next));
    Envelope pattern = posting.pattern;
    if (posting.choice.is_wanted || is_queued_for(pattern, &posting)) {
      const Message* message = choose(pattern, posting.choice, &posting, is_soon);
      if (!message) continue;
      pattern.source = message->envelope().source;
    }
    posting.unlink();
    messenger.start(posting.receive, pattern, posting.into);
  }
  if (queue_.empty()) return;
  if (!is_soon) return messenger.next_parking().then(*this);
  // The sender that it waits for may need this processor.
  yield_processor();
  device_.scheduler().defer_to_next_round(*this);
}

bool Wildcards::withdraw(Posting& posting) {
  if (!posting.linked()) return false;
  // It would have matched by now, had it not been waiting for a choice.
  posting.choice.deadline = 1;
  run();
  if (!posting.linked()) return false;
  posting.unlink();
  run();
  return true;
}

const Message* Wildcards::probe(const Party& party, const Envelope& pattern) {
  if (!device_.messenger().probe(pattern)) return nullptr;
  Choice choice = choice_for(party, pattern, sites_.current());
  const Message* message = nullptr;
  device_.progress().wait_until([&] {
    bool is_soon = false;
    message = choose(pattern, choice, nullptr, is_soon);
    return !is_soon;
  });
  if (message && pattern.source == any_source) probed_ = message->envelope();
  return message;
}

}  // namespace plumb::audit
