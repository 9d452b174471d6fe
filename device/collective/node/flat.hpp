#pragma once

#include "device/collective/algorithm/parts.hpp"

// The flat algorithms finish in one round: a rank writes to every peer's ring, and then reads each
// peer's. No rank waits for another to pass something on, which matters most when they share cores.
namespace plumb {

// A flat algorithm says what it sends and where it receives, by hiding some of these members.
struct Round {
  bool sends_to(int /*peer*/) const { return true; }
  Buffer outgoing(int /*peer*/) const { return {}; }
  // Runs while the messages are on their way.
  void meanwhile() const {}
  bool hears_from(int /*peer*/) const { return true; }
  Buffer landing(int /*peer*/) const { return {}; }
  // Runs when all has come and gone.
  void finish() const {}

  Team team;
  const Call& call;
};

// Takes a vector from every other rank, and reduces them with its own into `call.out`, bracketed as
// a hypercube would.
struct ReducingRound : Round {
  void prepare(const Buffer& operand) {
    own = operand;
    slots = team.scratch(own.bytes() * team.size());
  }
  Buffer landing(int peer) const { return {slots.data() + peer * own.bytes(), own.bytes()}; }
  void finish() const {
    if (team.size() != 2) return fold();
    const bool is_first = team.rank() == 0;
    combine(call.reduction, is_first ? own : landing(0), is_first ? landing(1) : own, call.out);
  }
  void fold() const;

  Buffer own{};
  Scratch slots{};
};

template <class Plan>
void send_round(Team team, const Plan& round, Batch& sends) {
  for (int distance = 1; distance < team.size(); ++distance)
    if (const int peer = team.ahead(distance); round.sends_to(peer))
      sends.send(peer, round.outgoing(peer));
}

template <class Plan>
Task run_round(Team team, const Call& call, int /*radix*/) {
  Plan round{Round{team, call}};
  Batch sends(team);
  send_round(team, round, sends);
  round.meanwhile();
  for (int distance = 1; distance < team.size(); ++distance)
    if (const int peer = team.behind(distance); round.hears_from(peer))
      co_await team.receive(peer, round.landing(peer));
  co_await sends.finish();
  round.finish();
}

// For a message that was not next in its ring.
void wait_for_message(Operation& operation, int from, Buffer into);
void wait_for_batch(Operation& operation, Batch& batch);

template <class Plan>
[[gnu::flatten]] void run_round_now(Operation& operation, const Call& call) {
  const Team team(operation);
  Plan round{Round{team, call}};
  Batch sends(team);
  send_round(team, round, sends);
  round.meanwhile();
  for (int distance = 1; distance < team.size(); ++distance) {
    const int peer = team.behind(distance);
    if (round.hears_from(peer) && !team.try_receive(peer, round.landing(peer))) [[unlikely]]
      wait_for_message(operation, peer, round.landing(peer));
  }
  if (!sends.is_empty()) [[unlikely]]
    wait_for_batch(operation, sends);
  round.finish();
}

}  // namespace plumb
