#pragma once

#include <map>
#include <memory>
#include <random>

#include "device/transport/transport.hpp"

// This folder is the transport of a simulated job: a seeded model of a network, in one thread.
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
  // Whether the `direct` and the `area` algorithms can run. Only blocking operations use an area.
  bool cross_process_copy = false;
  bool node_areas = false;
};

// Sees what the simulated ranks do to each other, for tests that count it.
class TrafficObserver {
 public:
  // A packet with so much payload. Packets between two ranks are received in the order sent.
  virtual void sent(int from, int to, size_t bytes) = 0;
  virtual void received(int from, int to) = 0;
  // What would be one system call of `rank`, on the memory of `owner`.
  virtual void copied(int rank, int owner, const void* there, size_t bytes, bool is_write) = 0;

 protected:
  ~TrafficObserver() = default;
};

// Asks for an object to be brought into the cache. The pointer need not be valid.
template <class T>
void prefetch(const T* object) {
  for (int64_t offset = 0; offset < static_cast<int64_t>(sizeof(T)) + 63; offset += 64)
    __builtin_prefetch(displace(object, offset));
}

// The `sim` transport's wires: all ranks are in this process, and time is a number.
class SimulatedNetwork {
 public:
  SimulatedNetwork(Ref<const Job> job, const NetworkModel& model);
  ~SimulatedNetwork();

  // It must not outlive the network.
  std::unique_ptr<Transport> transport_for(int rank);

  // Moves time on to the next event, and returns the rank that should now poll; -1 if none is left.
  int advance();
  // The rank that `advance` is likely to return next, or -1.
  int upcoming() const { return next_due_ < due_.size() ? due_[next_due_].rank : -1; }
  // Makes `advance` return `rank` after this delay.
  void wake_after(int rank, double nanoseconds);

  const NetworkModel& model() const { return model_; }
  void observe(TrafficObserver* observer) { observer_ = observer; }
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
    int rank;
    Flight* flight;  // owned; null for a wake-up
  };
  void schedule(double time, Event event) { later_[time].push_back(event); }
  bool take_next_instant();

  Ref<const Job> job_;
  NetworkModel model_;
  std::mt19937_64 random_;
  // Ranks move in step, so a large job has many events at each of few times. Those of one time keep
  // the order in which they were made.
  std::map<double, std::vector<Event>> later_;
  std::vector<Event> due_;
  size_t next_due_ = 0;
  std::vector<Endpoint*> endpoints_;
  TrafficObserver* observer_ = nullptr;
  double now_ = 0;
  uint64_t packets_ = 0;
  uint64_t bytes_ = 0;
  uint32_t rounds_ = 0;
};

}  // namespace plumb
