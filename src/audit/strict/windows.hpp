#pragma once

#include "src/audit/strict/notes.hpp"
#include "src/audit/strict/pending_buffers.hpp"
#include "src/audit/strict/window_uses.hpp"

namespace plumb::audit {

// Follows each window's epochs, and the accesses in them. An origin compares its own accesses as it
// makes them. When an active epoch closes it sends them to their targets, which compare those of
// different origins.
class WindowCheck {
 public:
  WindowCheck(Device& device, CallSites& sites, Notes& notes, Verdicts& verdicts);

  // With the holds on the caller's buffers.
  void accessing(const WindowAccess& access, Site site, Ref<BufferHold> hold);
  void synchronizing(const WindowSync& sync);
  void synchronized(const WindowSync& sync);
  void forget_all() { windows_.clear(); }

 private:
  // This rank's accesses to one target that no call has completed.
  struct Outgoing {
    WindowUses uses;
    BufferHolds holds;
    Site first = 0;
  };
  // One epoch in which this rank is a target.
  struct Exposure : Counted {
    WindowUses uses;
    Site opened = 0;
    bool no_put = false;
  };
  // A fence epoch is (nobody, fences so far). The other kind is (origin, epochs with that origin).
  using EpochName = std::pair<int, uint64_t>;
  struct Window {
    std::string label;
    // Where each open epoch began. Locks are by target, or WindowSync::all.
    std::optional<Site> start;
    std::optional<Site> post;
    std::map<int, Site> locks;
    std::map<int, Outgoing> outgoing;

    uint64_t fences = 0;
    std::map<int, uint64_t> starts_by_target;
    std::map<int, uint64_t> posts_by_origin;
    // The latest few, since an origin's note may come after the epoch has closed.
    std::map<EpochName, Ref<Exposure>> exposures;
  };
  struct Head {
    ContextId context;
    int64_t origin;
    uint64_t epoch;
  };
  struct Misuse {
    const char* what;
    const char* role;
    Site site;
  };

  Window& state_of(const Party& window);
  static std::optional<Misuse> misuse_in(const Window& window, const WindowSync& sync);
  void convict_of(const Window& window, const Misuse& misuse);
  static void expose(Window& window, EpochName name, const Ref<Exposure>& exposure);
  void tell_targets(Window& window, const Party& party, bool is_fence);
  void take(std::string_view note);

  Device& device_;
  CallSites& sites_;
  Notes& notes_;
  Verdicts& verdicts_;
  std::map<ContextKey, Window> windows_;
};

}  // namespace plumb::audit
