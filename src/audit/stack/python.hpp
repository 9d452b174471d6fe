#pragma once

#include <mutex>
#include <unordered_map>

#include "src/audit/report/frame.hpp"

namespace plumb::audit {

// Numbers the stacks of a Python interpreter, 3.9 or later, if the process has one. Any thread may
// call it at any time.
class PythonStacks {
 public:
  // 0 stands for none.
  using Id = uint32_t;

  static bool is_in_process();
  static bool runs_this_thread();

  // Of the calling thread. It takes the interpreter's lock, whose holder may be waiting for
  // Plumb's, so the caller must not hold that.
  Id current();
  Stack stack(Id id) const;
  // Equal for the stacks that differ only in their callers.
  Id innermost(Id id) const;

 private:
  // A stack is its outermost frame on top of the stack of those that it called.
  struct Step {
    Id callees;
    void* code;
    int line;
    bool operator==(const Step&) const = default;
  };
  struct StepHash {
    size_t operator()(const Step& step) const {
      return reinterpret_cast<uintptr_t>(step.code) * 31 + (size_t{step.callees} << 20) + step.line;
    }
  };
  struct Node {
    Step step;
    Id innermost;
  };
  // Past this many, new stacks are cut short.
  static constexpr size_t most_nodes = 262144;

  Id extend(const Step& step);

  mutable std::mutex mutex_;
  std::vector<Node> nodes_;
  std::unordered_map<Step, Id, StepHash> ids_;
  // Without a line. Each code object is kept alive, so that its address names no other.
  std::unordered_map<void*, Frame> functions_;
};

}  // namespace plumb::audit
