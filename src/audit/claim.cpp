#include "src/audit/claim.hpp"

#include <algorithm>
#include <cstring>

#include "device/collective/dispatch.hpp"
#include "device/core/error.hpp"

namespace plumb::audit {
namespace {

// These give each pair of ranks its own amount of data.
constexpr CollectiveSet pairwise_collectives{Collective::gatherv,
                                             Collective::scatterv,
                                             Collective::allgatherv,
                                             Collective::alltoallv,
                                             Collective::alltoallw,
                                             Collective::reduce_scatter,
                                             Collective::neighbor_allgather,
                                             Collective::neighbor_allgatherv,
                                             Collective::neighbor_alltoall,
                                             Collective::neighbor_alltoallv,
                                             Collective::neighbor_alltoallw};

// SplitMix64's finaliser.
uint64_t scrambled(uint64_t value) {
  value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
  value = (value ^ value >> 27) * 0x94d049bb133111eb;
  return value ^ value >> 31;
}

uint64_t signature_of(const Portion& portion) { return portion.typing->signature(portion); }

std::string text_of(const Portion& portion) {
  return fmt::format("{} x {}", portion.count, portion.typing->type_name(portion));
}

int geometry_rank_of(const Party& party, int peer) {
  return party.sides ? party.sides->remote_ranks[peer] : peer;
}

}  // namespace

void Claim::Digest::Spread::add(const Spread& other) {
  least = std::min(least, other.least);
  most = std::max(most, other.most);
}

Reduction Claim::Digest::reduction() {
  const auto kernel = [](const void* left, const void* right, void* out, size_t count,
                         const void*) {
    if (count == 0) return;
    Digest sum;
    Digest other;
    std::memcpy(&sum, left, sizeof sum);
    std::memcpy(&other, right, sizeof other);
    for (Spread Digest::*field :
         {&Digest::kind, &Digest::root, &Digest::op, &Digest::signature, &Digest::bytes})
      (sum.*field).add(other.*field);
    sum.balance.signatures += other.balance.signatures;
    sum.balance.bytes += other.balance.bytes;
    sum.roots += other.roots;
    sum.packed += other.packed;
    std::memcpy(out, &sum, sizeof sum);
  };
  return {kernel, nullptr, sizeof(Digest)};
}

Claim::Claim(std::string_view name) { digest_.kind.add(std::hash<std::string_view>()(name)); }

Claim::Claim(const CollectiveArguments& arguments, Operation::Form form) {
  const Collective collective = arguments.call.collective;
  const bool has_two_groups = arguments.party.sides != nullptr;
  // Each group sends its own amount to the other.
  const bool is_two_way =
      has_two_groups && (allgathers.has(collective) || alltoalls.has(collective));
  if (has_two_groups && reduce_scatters.has(collective)) {
    Portion whole = arguments.portion(false, 0);
    whole.count = 0;
    for (int block = 0; block < arguments.blocks_sent; ++block)
      whole.count += arguments.portion(true, block).count;
    digest_.signature.add(signature_of(whole));
    sent_ = whole;
  } else if (is_two_way || pairwise_collectives.has(collective)) {
    note_blocks(arguments, true);
    note_blocks(arguments, false);
    const int size = arguments.party.geometry->size();
    digest_ = digest_of({0, size, 0, size});
  } else {
    note_common_data(arguments);
  }
  digest_.kind.add(static_cast<uint64_t>(form) << 8 | static_cast<uint64_t>(collective));
  if (rooted_collectives.has(collective)) note_root(arguments);
  const Reduction* reduction = arguments.call.reduction;
  if (!reduction) return;
  // Each process has its own address for a user's function.
  digest_.op.add(static_cast<uint64_t>(reduction->op) << 1 | reduction->commutative);
  op_ = reduction->op != Operator::user ? arguments.op_name
        : reduction->commutative        ? "a commutative user op"
                                        : "a non-commutative user op";
}

void Claim::note_root(const CollectiveArguments& arguments) {
  const Party& party = arguments.party;
  const int root = arguments.call.root;
  root_ = root;
  needs_one_root_ = party.sides != nullptr;
  digest_.roots = root == root_is_here;
  if (root == root_is_beside) return;
  digest_.root.add(root == root_is_here ? party.geometry->rank() : geometry_rank_of(party, root));
}

void Claim::note_common_data(const CollectiveArguments& arguments) {
  const auto note = [&](const Portion& portion, std::optional<Portion>& kept) {
    if (!portion.typing) return;
    digest_.signature.add(signature_of(portion));
    digest_.bytes.add(portion.bytes());
    digest_.packed += portion.typing->is_untyped(portion);
    kept = portion;
  };
  if (arguments.blocks_sent != 0) note(arguments.portion(true, 0), sent_);
  if (arguments.blocks_received != 0) note(arguments.portion(false, 0), received_);
}

void Claim::note_blocks(const CollectiveArguments& arguments, bool is_sent) {
  const Party& party = arguments.party;
  const Collective collective = arguments.call.collective;
  const int blocks = is_sent ? arguments.blocks_sent : arguments.blocks_received;
  if (blocks == 0) return;
  const auto note = [&](int index, int peer) {
    // A side with one block has the same for every peer.
    const Portion portion = arguments.portion(is_sent, std::min(index, blocks - 1));
    if (peer < 0 || !portion.typing || portion.count == 0) return;
    const int own = party.geometry->rank();
    const int other = geometry_rank_of(party, peer);
    blocks_.push_back({is_sent, is_sent ? own : other, is_sent ? other : own, portion});
  };
  if (static_cast<size_t>(collective) >= tabled_collectives) {
    const auto peers = is_sent ? arguments.destinations : arguments.sources;
    for (size_t index = 0; index < peers.size(); ++index)
      note(static_cast<int>(index), peers[index]);
  } else if ((is_sent ? gathers : scatters).has(collective)) {
    note(0, arguments.call.root);
  } else {
    const int peers = party.sides ? party.sides->remote->size() : party.geometry->size();
    for (int peer = 0; peer < peers; ++peer) note(peer, peer);
  }
}

bool Claim::Block::is_on(const Route& route) const {
  return route.first_sender <= sender && sender < route.end_of_senders &&
         route.first_receiver <= receiver && receiver < route.end_of_receivers;
}

Claim::Digest Claim::digest_of(const Route& route) const {
  Digest digest;
  for (const Block& block : blocks_) {
    digest.packed += block.data.typing->is_untyped(block.data);
    if (!block.is_on(route)) continue;
    const uint64_t pair = scrambled(static_cast<uint64_t>(block.sender) << 32 | block.receiver);
    const uint64_t sign = block.is_sent ? 1 : UINT64_MAX;
    digest.balance.signatures += sign * scrambled(pair + signature_of(block.data));
    digest.balance.bytes += sign * scrambled(pair + block.data.bytes());
  }
  return digest;
}

Claim::Dispute Claim::judge(const Digest& all) const {
  if (all.kind.differs()) return Dispute::kind;
  if (all.root.differs() || (needs_one_root_ && all.roots != 1)) return Dispute::root;
  if (all.op.differs()) return Dispute::op;
  if ((all.packed != 0 ? all.bytes : all.signature).differs()) return Dispute::signature;
  return all.imbalance() != 0 ? Dispute::one_block : Dispute::none;
}

std::string Claim::arguments() const {
  std::string text;
  const auto add = [&](std::string_view part) {
    text.append(text.empty() ? "" : ", ").append(part);
  };
  if (root_)
    add(root_ == root_is_here     ? "root MPI_ROOT"
        : root_ == root_is_beside ? "root MPI_PROC_NULL"
                                  : fmt::format("root {}", *root_));
  if (!op_.empty()) add(op_);
  if (sent_ && received_ && text_of(*sent_) != text_of(*received_))
    add(fmt::format("sending {}, receiving {}", text_of(*sent_), text_of(*received_)));
  else if (sent_ || received_)
    add(text_of(sent_ ? *sent_ : *received_));
  return text;
}

std::string Claim::blocks_on(const Route& route, const ConnectionTable& members) const {
  std::string text;
  for (const Block& block : blocks_)
    if (block.is_on(route))
      text += fmt::format("{}{} {} {} rank {}", text.empty() ? "" : ", ",
                          block.is_sent ? "sending" : "receiving", text_of(block.data),
                          block.is_sent ? "to" : "from",
                          static_cast<int>(members[block.is_sent ? block.receiver : block.sender]));
  return text;
}

}  // namespace plumb::audit
