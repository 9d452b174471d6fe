#pragma once

#include <deque>
#include <optional>
#include <unordered_map>

#include "src/audit/report/findings.hpp"
#include "src/audit/stack/python.hpp"

// This folder takes the stacks from which the application calls.
namespace plumb::audit {

// Numbers the call stacks from which the application enters Plumb.
//
// Unwinding costs microseconds, so it is done once for each stack. It also notes where on the stack
// each return address lay. A later call from the same place, at the same depth, finds them all
// still there, which takes a load for each frame.
class CallSites {
 public:
  using Id = uint32_t;

  // Reads Python's side of the thread's current call, for `current`. The caller holds no lock.
  void note_python();
  // Of the thread's current call. Ids count up from 0.
  Id current();

  const char* call(Id id) const { return sites_[id].call; }
  // See `application_stack`.
  Stack stack(Id id) const;
  Subject subject(Id id, std::string kind, std::string detail = "") const {
    return {std::move(kind), call(id), std::move(detail), stack(id)};
  }
  // Equal for the sites that differ only in their callers.
  uint64_t innermost(Id id) const { return sites_[id].innermost; }

 private:
  // Past this many, new stacks are cut to one frame.
  static constexpr size_t most_sites = 65536;
  static constexpr size_t most_branches = 262144;

  struct KnownModule {
    uintptr_t bias;
    std::string loaded_as;
    std::string path;
    std::string build_id;
  };
  struct Place {
    const KnownModule* module;
    uint64_t offset;
  };
  struct Site {
    const char* call;
    uint64_t innermost = 0;
    std::vector<Place> places;
    PythonStacks::Id python = 0;
  };
  struct Return {
    uintptr_t address;
    const uintptr_t* kept_at;  // null if it was not found on the stack
    bool operator==(const Return&) const = default;
  };
  // The stacks that were seen at one depth form a tree, with the innermost frame at its root.
  struct Branch {
    Return frame{};
    // Indices of branches, 0 for none: this frame's first caller, and the next one to try for it.
    uint32_t caller = 0;
    uint32_t alternative = 0;
    Id site = 0;  // where there is no caller
  };

  Id current_of_machine();
  static std::vector<Return> unwind(uintptr_t caller);
  std::optional<Id> recognise(uint32_t root) const;
  void remember(uint32_t& root, const std::vector<Return>& returns, Id site);
  Id intern(const char* call, const std::vector<Return>& returns);
  const KnownModule* module_at(uintptr_t address);

  std::deque<KnownModule> modules_;
  std::vector<Site> sites_;
  std::map<std::pair<std::string_view, std::vector<uintptr_t>>, Id> ids_;
  // By the stack pointer, mixed with the innermost return address and the call.
  std::unordered_map<uintptr_t, uint32_t> roots_;
  std::vector<Branch> branches_{1};
  PythonStacks python_;
  // By the site that has only the machine's frames, and Python's stack.
  std::map<std::pair<Id, PythonStacks::Id>, Id> with_python_;
};

}  // namespace plumb::audit
