#include "device/transport/sim/network.hpp"

#include <algorithm>

#include "device/core/list.hpp"

namespace plumb {

// A packet, or the news that a read has ended. A packet's payload follows it in memory.
struct SimulatedNetwork::Flight : ListNode<Flight> {
  static Flight* make(size_t payload_bytes) {
    return new (::operator new(sizeof(Flight) + payload_bytes)) Flight;
  }
  void destroy() {
    this->~Flight();
    ::operator delete(this);
  }
  std::byte* payload() { return reinterpret_cast<std::byte*>(this + 1); }

  Header header;
  Wire* wire = nullptr;  // null for a read
  uint64_t token = 0;
  int from = 0;
  uint32_t round = 0;
};

class SimulatedNetwork::Endpoint final : public Transport {
 public:
  Endpoint(SimulatedNetwork& network, int rank) : network(network), rank(rank) {
    network.endpoints_[rank] = this;
  }
  ~Endpoint() override {
    network.endpoints_[rank] = nullptr;
    while (Flight* flight = inbox.pop_front()) flight->destroy();
  }

  std::string_view name() const override { return "sim"; }
  bool reaches(ProcessId process) const override {
    return static_cast<int>(process) < network.job_->size();
  }
  std::unique_ptr<Link> connect(ProcessId process) override;
  bool poll(PacketSink& sink) override;

  SimulatedNetwork& network;
  const int rank;
  uint32_t round = 0;
  // When the rank's interface has finished with the packets that it was given.
  double free_at = 0;
  List<Flight, Flight> inbox;
};

class SimulatedNetwork::Wire final : public Link, RemoteMemory {
 public:
  Wire(Endpoint& from, int to) : from_(from), to_(to) {
    max_payload_ = from.network.model_.max_payload;
    is_remote_ = from.network.job_->node_of(from.rank) != from.network.job_->node_of(to);
    if (from.network.model_.direct_reads || from.network.model_.cross_process_copy) memory_ = this;
  }

  bool try_send(const Header& header, const Buffer& payload) override {
    SimulatedNetwork& network = from_.network;
    if (in_flight_ >= network.model_.packets_in_flight) return false;
    Flight* flight = Flight::make(header.length);
    flight->header = header;
    flight->wire = this;
    payload.pack(0, {flight->payload(), header.length});
    last_arrival_ = std::max(last_arrival_, arrival_time(sizeof header + header.length, 1));
    launch(flight, to_, last_arrival_);
    if (network.observer_) network.observer_->sent(from_.rank, to_, header.length);
    ++in_flight_;
    ++network.packets_;
    network.bytes_ += header.length;
    return true;
  }

  void start_read(const RemoteBuffer& from, std::span<std::byte> into, ReadObserver&,
                  uint64_t token) override {
    copy({from.address, into.size()}, into.data(), false);
    Flight* flight = Flight::make(0);
    flight->token = token;
    launch(flight, from_.rank, arrival_time(into.size(), 2));
  }
  bool read(std::span<const RemoteRange> from, std::byte* into) override {
    for (const RemoteRange& range : from)
      copy(range, std::exchange(into, into + range.bytes), false);
    return true;
  }
  bool write(std::span<const RemoteRange> to, const std::byte* from) override {
    for (const RemoteRange& range : to)
      copy(range, const_cast<std::byte*>(std::exchange(from, from + range.bytes)), true);
    return true;
  }

  void landed() {
    if (in_flight_-- == from_.network.model_.packets_in_flight)
      from_.network.wake_after(from_.rank, 0);
  }

 private:
  void copy(const RemoteRange& range, std::byte* here, bool is_write) {
    SimulatedNetwork& network = from_.network;
    auto* there = reinterpret_cast<std::byte*>(range.address);
    std::memmove(is_write ? there : here, is_write ? here : there, range.bytes);
    network.bytes_ += range.bytes;
    if (network.observer_) network.observer_->copied(from_.rank, to_, there, range.bytes, is_write);
  }

  double arrival_time(size_t bytes, int crossings) {
    SimulatedNetwork& network = from_.network;
    const NetworkModel& model = network.model_;
    const bool near = network.job_->node_of(from_.rank) == network.job_->node_of(to_);
    from_.free_at = std::max(from_.free_at, network.now_) +
                    static_cast<double>(bytes) / (near ? model.bytes_per_nanosecond_on_node
                                                       : model.bytes_per_nanosecond_between_nodes);
    const double jitter =
        model.jitter > 0 ? model.jitter * static_cast<double>(network.random_() >> 11) * 0x1p-53
                         : 0;
    return from_.free_at +
           crossings * (near ? model.latency_on_node : model.latency_between_nodes) + jitter;
  }

  void launch(Flight* flight, int rank, double time) {
    flight->from = from_.rank;
    flight->round = from_.round + 1;
    try {
      from_.network.schedule(time, {rank, flight});
    } catch (...) {
      flight->destroy();
      throw;
    }
  }

  Endpoint& from_;
  int to_;
  uint32_t in_flight_ = 0;
  double last_arrival_ = 0;
};

std::unique_ptr<Link> SimulatedNetwork::Endpoint::connect(ProcessId process) {
  return std::make_unique<Wire>(*this, static_cast<int>(process));
}

bool SimulatedNetwork::Endpoint::poll(PacketSink& sink) {
  if (inbox.empty()) return false;
  while (Flight* flight = inbox.first()) {
    round = std::max(round, flight->round);
    network.rounds_ = std::max(network.rounds_, round);
    if (flight->wire) {
      if (network.observer_) network.observer_->received(flight->from, rank);
      sink.receive(ProcessId{flight->from}, {flight->header, flight->payload()});
      if (network.endpoints_[flight->from]) flight->wire->landed();
    } else {
      sink.read_finished(flight->token, true);
    }
    flight->destroy();
  }
  return true;
}

SimulatedNetwork::SimulatedNetwork(Ref<const Job> job, const NetworkModel& model)
    : job_(std::move(job)), model_(model), random_(model.seed), endpoints_(job_->size()) {}

SimulatedNetwork::~SimulatedNetwork() {
  while (next_due_ < due_.size() || take_next_instant())
    if (Flight* flight = due_[next_due_++].flight) flight->destroy();
}

std::unique_ptr<Transport> SimulatedNetwork::transport_for(int rank) {
  return std::make_unique<Endpoint>(*this, rank);
}

bool SimulatedNetwork::take_next_instant() {
  next_due_ = 0;
  due_ = std::vector<Event>();  // so that between runs the heap holds the ranks' state alone
  while (due_.empty() && !later_.empty()) {
    now_ = later_.begin()->first;
    due_ = std::move(later_.begin()->second);
    later_.erase(later_.begin());
  }
  return !due_.empty();
}

int SimulatedNetwork::advance() {
  while (next_due_ < due_.size() || take_next_instant()) {
    const Event event = due_[next_due_++];
    // A large job is bound by cache misses.
    if (next_due_ + 2 < due_.size()) {
      prefetch(due_[next_due_ + 2].flight);
      prefetch(endpoints_[due_[next_due_ + 2].rank]);
      if (const Flight* next = due_[next_due_].flight) prefetch(next->wire);
    }
    Endpoint* endpoint = endpoints_[event.rank];
    if (endpoint && event.flight) endpoint->inbox.push_back(*event.flight);
    if (endpoint) return event.rank;
    if (event.flight) event.flight->destroy();
  }
  return -1;
}

void SimulatedNetwork::wake_after(int rank, double nanoseconds) {
  schedule(now_ + nanoseconds, {rank, nullptr});
}

void SimulatedNetwork::reset_rounds() {
  rounds_ = 0;
  for (Endpoint* endpoint : endpoints_)
    if (endpoint) endpoint->round = 0;
}

}  // namespace plumb
