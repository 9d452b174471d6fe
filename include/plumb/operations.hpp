// Descriptions of operations. A Geometry runs each of them blocking, starts it, or prepares it to
// be started many times. They own nothing, and their lists need last only until that call returns.
#pragma once

#include <optional>
#include <string_view>

#include "plumb/data.hpp"

#pragma GCC visibility push(default)
namespace plumb::v1 {

// The collectives that have algorithm tables, under the names that settings use.
enum class Collective : uint8_t {
  barrier,
  bcast,
  reduce,
  allreduce,
  reduce_scatter,
  reduce_scatter_block,
  scan,
  exscan,
  gather,
  gatherv,
  scatter,
  scatterv,
  allgather,
  allgatherv,
  alltoall,
  alltoallv,
  alltoallw,
};
inline constexpr size_t collective_count = 17;
std::string_view name_of(Collective collective);
// In any letter case.
std::optional<Collective> collective_named(std::string_view name);

// One rank's part in a collective. A side that means nothing on this rank is ignored, and may be
// {}. An output may be longer than it needs to be, except in `broadcast`, `scatter` and
// `all_to_each`. Blocks count the elements that their data selects, and there is one for each rank.
class Call {
 public:
  using Blocks = std::span<const Block>;

  static Call barrier() { return Call(); }
  static Call broadcast(Output data, int root) { return {Collective::bcast, {}, data, root}; }

  // In these, `in` and `out` are either apart, or start with the same elements.
  static Call reduce(Input in, Output out, Reduction how, int root) {
    return {Collective::reduce, in, out, root, std::move(how)};
  }
  static Call all_reduce(Input in, Output out, Reduction how) {
    return {Collective::allreduce, in, out, 0, std::move(how)};
  }
  // Rank r gets the reduction over ranks 0 to r.
  static Call scan(Input in, Output out, Reduction how) {
    return {Collective::scan, in, out, 0, std::move(how)};
  }
  // The same without rank r's own. Rank 0 gets nothing.
  static Call exclusive_scan(Input in, Output out, Reduction how) {
    return {Collective::exscan, in, out, 0, std::move(how)};
  }
  // Each rank gets an equal share of the reduced vector, or as many elements as `counts` says.
  static Call reduce_scatter(Input in, Output out, Reduction how) {
    return {Collective::reduce_scatter_block, in, out, 0, std::move(how)};
  }
  static Call reduce_scatter(Input in, Output out, std::span<const size_t> counts, Reduction how) {
    Call call{Collective::reduce_scatter, in, out, 0, std::move(how)};
    call.fields_->lists = Lists{counts.data(), counts.size(), nullptr, 0};
    return call;
  }

  // In these, `mine` may be this rank's own block of `all`.
  static Call gather(Input mine, Output all, int root) {
    return {Collective::gather, mine, all, root};
  }
  static Call gather(Input mine, Output all, Blocks blocks, int root) {
    return Call(Collective::gatherv, mine, all, root).listing({}, blocks);
  }
  static Call scatter(Input all, Output mine, int root) {
    return {Collective::scatter, all, mine, root};
  }
  static Call scatter(Input all, Blocks blocks, Output mine, int root) {
    return Call(Collective::scatterv, all, mine, root).listing(blocks, {});
  }
  static Call all_gather(Input mine, Output all) { return {Collective::allgather, mine, all}; }
  static Call all_gather(Input mine, Output all, Blocks blocks) {
    return Call(Collective::allgatherv, mine, all).listing({}, blocks);
  }

  // `in` has an equal block for each rank, or these blocks, or one input for each.
  static Call all_to_all(Input in, Output out) { return {Collective::alltoall, in, out}; }
  static Call all_to_all(Input in, Blocks sent, Output out, Blocks received) {
    return Call(Collective::alltoallv, in, out).listing(sent, received);
  }
  static Call all_to_each(std::span<const Input> in, std::span<const Output> out) {
    return Call(Collective::alltoallw, {}, {}).listing(in, out);
  }
  // Each block is replaced by the one that its rank sends. If one rank calls this, all must.
  static Call all_to_all_in_place(Output data) { return all_to_all(data, data).in_place(); }
  static Call all_to_all_in_place(Output data, Blocks blocks) {
    return all_to_all(data, blocks, data, blocks).in_place();
  }

  // Chooses the algorithm for this call, as "NAME" or "NAME:RADIX". All ranks must choose alike.
  // One that cannot serve the call is an error.
  Call with(std::string_view algorithm) const {
    Call call = *this;
    call.algorithm_ = algorithm;
    return call;
  }

 private:
  friend struct Internals;
  struct Lists {
    const void* sent;
    size_t sent_count;
    const void* received;
    size_t received_count;
  };
  // GCC would clear all of an aggregate first, which takes longer than the rest of a small call.
  struct Fields {
    Fields(Collective which, const Region& input, const Region& output, int root_rank,
           Reduction&& how)
        : collective(which), root(root_rank), in(input), out(output), reduction(std::move(how)) {}

    Collective collective;
    bool is_in_place = false;
    int root;
    Operand in;
    Operand out;
    Reduction reduction;
    std::optional<Lists> lists;
  };

  Call() : fields_(std::nullopt) {}
  Call(Collective collective, const Input& in, const Output& out, int root = 0, Reduction how = {})
      : fields_(std::in_place, collective, in.region(), out.region(), root, std::move(how)) {}
  template <class Sent = Block, class Received = Block>
  Call listing(std::span<const Sent> sent, std::span<const Received> received) {
    fields_->lists = Lists{sent.data(), sent.size(), received.data(), received.size()};
    return *this;
  }
  Call in_place() {
    fields_->is_in_place = true;
    return *this;
  }

  // A barrier has none.
  std::optional<Fields> fields_;
  std::string_view algorithm_;
};

inline constexpr int any_source = -1;
inline constexpr int any_tag = -1;

// Messages between two ranks. Tags are not negative. A receive takes the earliest message that
// matches, and those from one sender match in the order sent.
class Transfer {
 public:
  static Transfer send(Input data, int to, int tag) {
    Transfer transfer(Kind::send);
    transfer.fields_.sent.emplace(data.region(), to, tag);
    return transfer;
  }
  static Transfer receive(Output into, int from = any_source, int tag = any_tag) {
    Transfer transfer(Kind::receive);
    transfer.fields_.received.emplace(into.region(), from, tag);
    return transfer;
  }
  // Both at once, so that it cannot deadlock at any size.
  static Transfer exchange(Input data, int to, int send_tag, Output into, int from,
                           int receive_tag) {
    Transfer transfer(Kind::exchange);
    transfer.fields_.sent.emplace(data.region(), to, send_tag);
    transfer.fields_.received.emplace(into.region(), from, receive_tag);
    return transfer;
  }
  // Ends when a message is there that such a receive would take, and leaves it there.
  static Transfer probe(int from = any_source, int tag = any_tag) {
    Transfer transfer = receive({}, from, tag);
    transfer.fields_.kind = Kind::probe;
    return transfer;
  }

 private:
  friend struct Internals;
  enum class Kind : uint8_t { send, receive, exchange, probe };
  struct Half {
    Half(const Region& region, int peer_rank, int message_tag)
        : data(region), peer(peer_rank), tag(message_tag) {}
    Operand data;
    int peer;
    int tag;
  };
  struct Fields {
    Kind kind;
    std::optional<Half> sent;
    std::optional<Half> received;
  };
  explicit Transfer(Kind kind) { fields_.kind = kind; }

  Fields fields_;
};

}  // namespace plumb::v1
#pragma GCC visibility pop
