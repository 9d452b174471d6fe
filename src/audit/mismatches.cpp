#include "src/audit/mismatches.hpp"

#include <cstdio>

#include "device/collective/collectives.hpp"
#include "device/core/text.hpp"
#include "device/geometry/device.hpp"
#include "src/audit/parties.hpp"
#include "src/audit/report/merge.hpp"
#include "src/audit/report/wording.hpp"
#include "src/events/application_call.hpp"

namespace plumb::audit {
namespace {

// Halves the senders and then the receivers, keeping a half in which the blocks do not balance.
Task narrow_to_one_pair(Team team, const Claim& claim, Claim::Route& route) {
  route = {0, team.size(), 0, team.size()};
  for (int side = 0; side < 2; ++side) {
    int& first = side == 0 ? route.first_sender : route.first_receiver;
    int& end = side == 0 ? route.end_of_senders : route.end_of_receivers;
    while (end - first > 1) {
      const int old_end = std::exchange(end, first + (end - first) / 2);
      Claim::Digest digest = claim.digest_of(route);
      co_await all_reduce(team, &digest, &digest, 1, Claim::Digest::reduction());
      if (digest.imbalance() == 0) first = std::exchange(end, old_end);
    }
  }
}

std::string_view topic_of(Claim::Dispute dispute) {
  switch (dispute) {
    case Claim::Dispute::kind: return "which collective comes next";
    case Claim::Dispute::root: return "the root of a collective";
    case Claim::Dispute::op: return "the op of a collective";
    default: return "the type signature of a collective";
  }
}

std::string mismatch_report(const Findings& sides, Claim::Dispute dispute, std::string_view label) {
  constexpr size_t sides_shown = 8;
  std::string text = fmt::format("plumb: mismatch on {}: ranks disagree on {}\n", printable(label),
                                 topic_of(dispute));
  std::vector<Group> groups = for_reading(with_sources(sides));
  RankSet others;
  // The largest side is probably right, and the smallest are probably wrong.
  for (; groups.size() > sides_shown; groups.erase(groups.begin() + 1))
    others.add(groups[1].second.ranks);
  for (const auto& [subject, tally] : groups)
    text += fmt::format("  {} {} {}{}{}\n{}", listed("rank", tally.ranks),
                        tally.ranks.size() == 1 ? "calls" : "call", subject.call,
                        subject.detail.empty() ? "" : ": ", printable(subject.detail),
                        stack_lines("in ", subject.stack));
  return others.empty() ? text
                        : fmt::format("{}  and other calls on {}\n", text, listed("rank", others));
}

}  // namespace

MismatchCheck::Comparison::Comparison(const Party& on, Claim own, CallSites::Id from,
                                      const Call* of)
    : label(on.label()),
      claim(std::move(own)),
      site(from),
      call(of),
      operation(std::in_place, *on.geometry, Operation::nonblocking, Channel::collective,
                on.geometry->next_internal_tag(View::Purpose::comparison)) {}

void MismatchCheck::called(const CollectiveArguments& arguments, Operation::Form form) {
  begin(arguments.party, Claim(arguments, form), form, &arguments.call);
}

void MismatchCheck::constructing(const Party& parent, Operation::Form form) {
  const ApplicationCall* entry = ApplicationCall::current();
  begin(parent, Claim(entry ? entry->name : ""), form, nullptr);
}

void MismatchCheck::begin(const Party& party, Claim claim, Operation::Form form, const Call* call) {
  // The other job may be running without the check.
  if (spans_jobs(*party.geometry)) return;
  while (!under_way_.empty() && under_way_.front().agreed.is_set()) under_way_.pop_front();
  if (form == Operation::blocking) {
    Comparison comparison(party, std::move(claim), sites_.current(), call);
    return device_.progress().run(compare(comparison));
  }
  Comparison& comparison = under_way_.emplace_back(party, std::move(claim), sites_.current(), call);
  comparison.task = compare(comparison);
  comparison.task.start(comparison.agreed, device_.scheduler());
}

Task MismatchCheck::admission(const Call& call) {
  Signal* agreed = nullptr;
  for (auto at = under_way_.rbegin(); at != under_way_.rend() && !agreed; ++at)
    if (at->call == &call) agreed = &at->agreed;
  if (agreed) co_await *agreed;
}

Task MismatchCheck::compare(Comparison& comparison) {
  Claim::Digest all = comparison.claim.digest();
  co_await all_reduce(Team(*comparison.operation), &all, &all, 1, Claim::Digest::reduction());
  const Claim::Dispute dispute = comparison.claim.judge(all);
  if (dispute != Claim::Dispute::none) co_await diagnose(comparison, dispute);
  comparison.operation.reset();
}

Task MismatchCheck::diagnose(Comparison& comparison, Claim::Dispute dispute) {
  const Team team(*comparison.operation);
  std::string detail = comparison.claim.arguments();
  bool is_party = true;
  if (dispute == Claim::Dispute::one_block) {
    Claim::Route route{};
    co_await narrow_to_one_pair(team, comparison.claim, route);
    const ConnectionTable& members = team.view().members();
    const bool is_sender = team.rank() == route.first_sender;
    is_party = is_sender || team.rank() == route.first_receiver;
    detail = comparison.claim.blocks_on(route, members);
    if (detail.empty())
      detail = fmt::format(
          "{} rank {}", is_sender ? "sending nothing to" : "receiving nothing from",
          static_cast<int>(members[is_sender ? route.first_receiver : route.first_sender]));
  }
  Findings sides;
  if (is_party)
    sides.add({"call", sites_.call(comparison.site), detail, sites_.stack(comparison.site)},
              Tally::on(device_.job_view().rank()));
  // What the application has printed is lost when the job is ended.
  std::fflush(stdout);
  co_await merge_reports(team, sides);
  if (team.rank() == 0) {
    print_report(mismatch_report(sides, dispute, comparison.label));
    device_.bootstrap().abort_after_report();
  }
  // Nothing comes: the first rank is ending the job.
  co_await team.receive(0);
}

}  // namespace plumb::audit
