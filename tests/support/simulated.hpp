#pragma once

#include <gtest/gtest.h>

#include "device/collective/collectives.hpp"
#include "device/geometry/creation.hpp"
#include "device/simulation/simulation.hpp"

namespace plumb::test {

// A started simulation whose packets are delayed at random, on links that fill quickly.
class ShakenJob : public Simulation {
 public:
  ShakenJob(int ranks, uint64_t seed, Settings settings = {})
      : Simulation(make_ref<Job>(7, ranks, 4), model_for(seed), std::move(settings)) {
    start();
  }

 private:
  static NetworkModel model_for(uint64_t seed) {
    NetworkModel model;
    model.seed = seed;
    model.jitter = 5000;
    model.max_payload = 256 << seed % 3;
    model.packets_in_flight = 1 + seed % 5;
    model.direct_reads = seed % 2 == 0;
    return model;
  }
};

inline void start_send(Send& send, Geometry& on, int to, int tag, const Buffer& data,
                       SendMode mode = SendMode::standard) {
  on.device().messenger().start(send, on.members()[to], {on.context(), on.rank(), tag}, data, mode);
}

inline void start_receive(Receive& receive, Geometry& on, int from, int tag, const Buffer& into) {
  on.device().messenger().start(receive, {on.context(), from, tag}, into);
}

inline Task send_to(Geometry& on, int to, int tag, Buffer data) {
  Send send;
  start_send(send, on, to, tag, data);
  co_await send.done;
}

inline Task receive_from(Geometry& on, int from, int tag, Buffer into) {
  Receive receive;
  start_receive(receive, on, from, tag, into);
  co_await receive.done;
}

inline Task barrier_on(Geometry& geometry) {
  Operation operation(geometry, Operation::nonblocking);
  co_await barrier(Team(operation));
}

}  // namespace plumb::test
