#include "src/audit/claim.hpp"

#include <algorithm>
#include <cstring>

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

bool is_packed(const mpi::Datatype& type) {
  return type.basic() == &mpi::resolve<mpi::Datatype>(MPI_PACKED, "datatype");
}

int geometry_rank_of(const mpi::Comm& comm, int peer) {
  return comm.sides() ? comm.sides()->remote_ranks[peer] : peer;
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

Claim::Claim(const mpi::Plan& plan, Operation::Form form) : op_(plan.op()) {
  const Collective collective = plan.call().collective;
  const bool has_two_groups = plan.comm().sides() != nullptr;
  // Each group sends its own amount to the other.
  const bool is_two_way =
      has_two_groups && (allgathers.has(collective) || alltoalls.has(collective));
  if (has_two_groups && reduce_scatters.has(collective)) {
    Data whole{Ref(plan.received(0).type), 0};
    for (int block = 0; block < plan.blocks_sent(); ++block) whole.count += plan.sent(block).count;
    digest_.signature.add(whole.type->signature(whole.count).value());
    sent_ = whole;
  } else if (is_two_way || pairwise_collectives.has(collective)) {
    note_blocks(plan, true);
    note_blocks(plan, false);
    const int size = plan.comm().geometry().size();
    digest_ = digest_of({0, size, 0, size});
  } else {
    note_common_data(plan);
  }
  digest_.kind.add(static_cast<uint64_t>(form) << 8 | static_cast<uint64_t>(collective));
  if (rooted_collectives.has(collective)) note_root(plan);
  // Each process has its own address for a user's function.
  if (op_) digest_.op.add(static_cast<uint64_t>(op_->which()) << 1 | op_->is_commutative());
}

void Claim::note_root(const mpi::Plan& plan) {
  const mpi::Comm& comm = plan.comm();
  root_ = plan.root();
  needs_one_root_ = comm.sides() != nullptr;
  digest_.roots = root_ == MPI_ROOT;
  if (root_ == MPI_PROC_NULL) return;
  digest_.root.add(root_ == MPI_ROOT ? comm.geometry().rank()
                                     : geometry_rank_of(comm, plan.root()));
}

void Claim::note_common_data(const mpi::Plan& plan) {
  const auto note = [&](mpi::Plan::Portion portion, std::optional<Data>& kept) {
    if (!portion.type) return;
    digest_.signature.add(portion.type->signature(portion.count).value());
    digest_.bytes.add(portion.type->size() * portion.count);
    digest_.packed += is_packed(*portion.type);
    kept = {Ref(portion.type), portion.count};
  };
  if (plan.blocks_sent() != 0) note(plan.sent(0), sent_);
  if (plan.blocks_received() != 0) note(plan.received(0), received_);
}

void Claim::note_blocks(const mpi::Plan& plan, bool is_sent) {
  const mpi::Comm& comm = plan.comm();
  const Collective collective = plan.call().collective;
  const int blocks = is_sent ? plan.blocks_sent() : plan.blocks_received();
  if (blocks == 0) return;
  const auto note = [&](int index, int peer) {
    // A side with one block has the same for every peer.
    const int block = std::min(index, blocks - 1);
    const mpi::Plan::Portion portion = is_sent ? plan.sent(block) : plan.received(block);
    if (peer == MPI_PROC_NULL || !portion.type || portion.count == 0) return;
    const int own = comm.geometry().rank();
    const int other = geometry_rank_of(comm, peer);
    blocks_.push_back({is_sent,
                       is_sent ? own : other,
                       is_sent ? other : own,
                       {Ref(portion.type), portion.count}});
  };
  if (static_cast<size_t>(collective) >= tabled_collectives) {
    const auto peers = is_sent ? comm.topology()->destinations() : comm.topology()->sources();
    for (size_t index = 0; index < peers.size(); ++index)
      note(static_cast<int>(index), peers[index]);
  } else if ((is_sent ? gathers : scatters).has(collective)) {
    note(0, plan.root());
  } else {
    for (int peer = 0; peer < comm.peers().size(); ++peer) note(peer, peer);
  }
}

bool Claim::Block::is_on(const Route& route) const {
  return route.first_sender <= sender && sender < route.end_of_senders &&
         route.first_receiver <= receiver && receiver < route.end_of_receivers;
}

Claim::Digest Claim::digest_of(const Route& route) const {
  Digest digest;
  for (const Block& block : blocks_) {
    const mpi::Datatype& type = *block.data.type;
    digest.packed += is_packed(type);
    if (!block.is_on(route)) continue;
    const uint64_t pair = scrambled(static_cast<uint64_t>(block.sender) << 32 | block.receiver);
    const uint64_t sign = block.is_sent ? 1 : UINT64_MAX;
    digest.balance.signatures += sign * scrambled(pair + type.signature(block.data.count).value());
    digest.balance.bytes += sign * scrambled(pair + type.size() * block.data.count);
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

std::string Claim::Data::text() const {
  if (!type->name().empty()) return fmt::format("{} x {}", count, type->name());
  if (type->scalar())
    return fmt::format("{} x a derived type of {} {}", count, type->scalars(),
                       type->scalar()->name());
  return fmt::format("{} x a mixed type of {} bytes", count, type->size());
}

std::string Claim::arguments() const {
  std::string text;
  const auto add = [&](std::string_view part) {
    text.append(text.empty() ? "" : ", ").append(part);
  };
  if (root_)
    add(root_ == MPI_ROOT        ? "root MPI_ROOT"
        : root_ == MPI_PROC_NULL ? "root MPI_PROC_NULL"
                                 : fmt::format("root {}", *root_));
  if (op_ && op_->which() != Operator::user) add(op_->name());
  if (op_ && op_->which() == Operator::user)
    add(op_->is_commutative() ? "a commutative user op" : "a non-commutative user op");
  if (sent_ && received_ && sent_->text() != received_->text())
    add(fmt::format("sending {}, receiving {}", sent_->text(), received_->text()));
  else if (sent_ || received_)
    add(sent_ ? sent_->text() : received_->text());
  return text;
}

std::string Claim::blocks_on(const Route& route, const ConnectionTable& members) const {
  std::string text;
  for (const Block& block : blocks_)
    if (block.is_on(route))
      text += fmt::format("{}{} {} {} rank {}", text.empty() ? "" : ", ",
                          block.is_sent ? "sending" : "receiving", block.data.text(),
                          block.is_sent ? "to" : "from",
                          static_cast<int>(members[block.is_sent ? block.receiver : block.sender]));
  return text;
}

}  // namespace plumb::audit
