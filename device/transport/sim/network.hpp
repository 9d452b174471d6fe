#pragma once

#include <memory>
#include <queue>
#include <random>

#include "device/transport/transport.hpp"

namespace plumb {

// What a simulated packet costs. Times are in nanoseconds.
struct NetworkModel {
  uint64_t seed = 1;
  double latency_on_node = 200;
  double latency_between_nodes = 1500;
  double bytes_per_nanosecond_on_node = 10;
  double bytes_per_nanosecond_between_nodes = 12.5;
  // Each packet is held back by a seeded time up to this. Packets between two ranks keep their
  // order.
  double jitter = 0;
  size_t max_payload = 32768;
  // Packets in flight from one rank to another before the link is full.
  size_t packets_in_flight = 64;
  // Whether large messages are read from the sender's memory, or streamed.
  bool direct_reads = true;
};

// The `sim` transport's wires: all ranks are in this process, and time is a number.
class SimulatedNetwork {
 public:
  SimulatedNetwork(Ref<const Job> job, const NetworkModel& model);
  ~SimulatedNetwork();

  // It must not outlive the network.
  std::unique_ptr<Transport> transport_for(int rank);

  // Moves time on to the next event, and returns the rank that should now poll; -1 if none is left.
  int advance();
  // Makes `advance` return `rank` after this delay.
  void wake_after(int rank, double nanoseconds);

  double now() const { return now_; }
  uint64_t packets() const { return packets_; }
  uint64_t bytes() const { return bytes_; }
  // The longest chain of packets, each sent after the one before it arrived, since the last reset.
  uint32_t rounds() const { return rounds_; }
  void reset_rounds();

 private:
  class Endpoint;
  class Wire;
  struct Flight;
  struct Event {
    double time;
    uint64_t order;
    int rank;
    Flight* flight;  // owned; null for a wake-up
    bool operator<(const Event& other) const {
      return time != other.time ? time > other.time : order > other.order;
    }
  };

  Ref<const Job> job_;
  NetworkModel model_;
  std::mt19937_64 random_;
  std::priority_queue<Event> events_;
  std::vector<Endpoint*> endpoints_;
  double now_ = 0;
  uint64_t next_order_ = 0;
  uint64_t packets_ = 0;
  uint64_t bytes_ = 0;
  uint32_t rounds_ = 0;
};

}  // namespace plumb
