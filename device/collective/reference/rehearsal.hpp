#pragma once

#include "device/collective/dispatch.hpp"
#include "device/collective/reference/trial.hpp"

// This folder runs a collective on made-up data and checks every byte, for the tests and the tools.
namespace plumb {

// One rank's buffers for a trial, and an image of what every byte of them must be afterwards: the
// result, the input, the gaps and a margin at both ends. It needs no communication of its own, so
// it works alike on `sim` and on real processes.
class Rehearsal {
 public:
  Rehearsal(const Trial& trial, int rank, int ranks);
  Rehearsal(const Rehearsal&) = delete;
  Rehearsal& operator=(const Rehearsal&) = delete;

  const Call& call() const { return call_; }
  // Once the call has run. Throws Fault::internal at the first wrong byte.
  void verify() const;

 private:
  // Memory that holds blocks, and its image.
  struct Region {
    // Blocks of these sizes: consecutive, or `scattered` in reverse order with room between them.
    void lay_out(const std::vector<size_t>& sizes, bool scattered, const Layout* layout);
    Blocks blocks(bool listed) const;

    std::vector<std::byte> memory;
    std::vector<std::byte> image;
    Buffer whole;
    std::vector<Buffer> list;
    std::vector<Buffer> list_in_image;
  };

  void prepare_input();
  void prepare_output();
  void expect_results();
  void describe_call();
  bool is_root() const { return rank_ == trial_.root; }

  Trial trial_;
  int rank_;
  int ranks_;
  Reduction reduction_;
  Ref<const Layout> layout_;
  Region input_;
  Region output_;
  Call call_;
};

// Runs a trial on the team and verifies it. A choice with no algorithm leaves it to the rules; any
// other must be eligible for the call.
Task rehearse(Team team, Trial trial, Choice choice = {});

// What an algorithm's cost model needs to know of a trial on a whole view.
Problem problem_of(const View& view, const Trial& trial, const Call& call, Choice choice);

}  // namespace plumb
