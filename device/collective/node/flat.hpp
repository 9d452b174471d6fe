#pragma once

#include "device/collective/algorithm/parts.hpp"

// This folder holds the algorithms for ranks of one node that need no area: the flat ones, the
// pipelined ones (pipeline.hpp), and those that copy between the ranks' own buffers (direct.hpp).
//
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
  // May use a message where it lies, in place of having it copied. All sends are over by then.
  bool try_use(int /*peer*/, std::span<const std::byte> /*message*/) const { return false; }
  // Runs when all has come and gone.
  void finish() const {}

  Team team;
  const Call& call;
};

// A round that copies this rank's own block too. It does so while the messages are on their way,
// unless the block is so long that they need this rank's polls to move.
template <class Plan>
struct CopyingRound : Round {
  void meanwhile() const {
    if (!is_long()) copy_own();
  }
  void finish() const {
    if (is_long()) copy_own();
  }

 private:
  bool is_long() const { return call.out[team.rank()].bytes() > protocol::longest_push; }
  void copy_own() const {
    if (call.in_place) return;
    copy_block(team, static_cast<const Plan&>(*this).outgoing(team.rank()), call.out[team.rank()]);
  }
};

// Reduces the vectors in `slots`, with `own` in this rank's place, bracketed as a hypercube would.
void fold_slots(Team team, const Call& call, Buffer own, std::byte* slots);

// Takes a vector from every other rank, and reduces them with `own` into `call.out`.
struct ReducingRound : Round {
  Buffer landing(int peer) {
    if (!slots.data()) slots = team.scratch(own.bytes() * team.size());
    return {slots.data() + peer * own.bytes(), own.bytes()};
  }
  // A lone operand needs no slot, unless a user's function might drop the lock.
  bool try_use(int peer, std::span<const std::byte> message) {
    if (team.size() != 2 || call.reduction->op == Operator::user || message.size() != own.bytes())
      return false;
    const Buffer theirs(message.data(), message.size());
    combine(call.reduction, peer == 0 ? theirs : own, peer == 0 ? own : theirs, call.out);
    return is_reduced = true;
  }
  void finish() const {
    if (!is_reduced) fold_slots(team, call, own, slots.data());
  }

  Buffer own{};
  Scratch slots{};
  bool is_reduced = false;
};

// The round, less its sends to the peers before `first_peer` in the ring.
template <class Plan>
[[gnu::noinline]] Task resume_round(Team team, const Call& call, int first_peer) {
  Plan round{Round{team, call}};
  Batch sends(team);
  for (int peer = first_peer; peer != team.rank(); peer = team.after(peer))
    if (round.sends_to(peer)) sends.send(peer, round.outgoing(peer));
  round.meanwhile();
  for (int peer = team.before(team.rank()); peer != team.rank(); peer = team.before(peer))
    if (round.hears_from(peer)) co_await team.receive(peer, round.landing(peer));
  co_await sends.finish();
  round.finish();
}

template <class Plan>
Task run_round(Team team, const Call& call, int /*radix*/) {
  return resume_round<Plan>(team, call, team.after(team.rank()));
}

// For what could not be done at once.
void wait_for_message(Operation& operation, int from, Buffer into);
void wait_for_round(Operation& operation, const Call& call, int first_peer,
                    Task (*resume)(Team, const Call&, int));

template <class Plan>
[[gnu::flatten]] void run_round_now(Operation& operation, const Call& call) {
  const Team team(operation);
  Plan round{Round{team, call}};
  for (int peer = team.after(team.rank()); peer != team.rank(); peer = team.after(peer))
    if (round.sends_to(peer) && !team.try_send(peer, round.outgoing(peer))) [[unlikely]]
      return wait_for_round(operation, call, peer, resume_round<Plan>);
  round.meanwhile();
  for (int peer = team.before(team.rank()); peer != team.rank(); peer = team.before(peer)) {
    const auto take = [&](const Arrival& arrival, const std::byte* bytes) {
      if (round.try_use(peer, {bytes, arrival.bytes})) return;
      const Buffer into = round.landing(peer);
      if (arrival.bytes > into.bytes()) [[unlikely]]
        operation.note_truncation();
      if (into.bytes() != 0) into.unpack_what_fits(bytes, arrival.bytes);
    };
    if (round.hears_from(peer) && !team.try_take(peer, take)) [[unlikely]]
      wait_for_message(operation, peer, round.landing(peer));
  }
  round.finish();
}

}  // namespace plumb
