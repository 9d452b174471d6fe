#include "src/audit/strict/windows.hpp"

#include "src/audit/failure/failure.hpp"

namespace plumb::audit {
namespace {

// Past this many runs or buffers in one epoch, for one target, the rest are not compared.
constexpr size_t most_uses = 262144;
constexpr size_t uses_in_a_note = 256;
constexpr uint64_t epochs_kept = 3;

std::string use_text(const WindowUse& use) {
  const char* verb = use.kind == WindowAccess::put ? "writes" : use.writes() ? "updates" : "reads";
  return fmt::format("rank {} {} bytes {} to {}", use.origin, verb, use.start, use.end - 1);
}

std::string conflict_text(int target, std::string_view label) {
  return fmt::format("two accesses in one epoch conflict, in rank {}'s part of {}", target, label);
}

}  // namespace

WindowCheck::WindowCheck(Device& device, CallSites& sites, Notes& notes, Verdicts& verdicts)
    : device_(device), sites_(sites), notes_(notes), verdicts_(verdicts) {
  notes.listen(Notes::accesses, [this](int, std::string_view note) { take(note); });
}

WindowCheck::Window& WindowCheck::state_of(const Party& window) {
  return windows_[key_of(window.geometry->context())];
}

void WindowCheck::accessing(const WindowAccess& access, Site site, Ref<BufferHold> hold) {
  Window& window = state_of(access.window);
  const bool is_locked =
      window.locks.contains(access.target) || window.locks.contains(WindowSync::all);
  if (!is_locked && !window.locks.empty()) {
    window.label = access.window.label();
    convict_of(window, {"a rank that is not locked is accessed", "the open epoch is that of",
                        window.locks.begin()->second});
  }
  const auto [entry, is_new] = window.outgoing.try_emplace(access.target);
  Outgoing& outgoing = entry->second;
  if (is_new) outgoing.first = site;
  if (outgoing.holds.holds.size() < most_uses) outgoing.holds.add(std::move(hold));

  const bool fetches = access.result.bytes() != 0;
  // Its request may have ended it by the time of the next.
  if (fetches && access.has_request) return;
  const Footprint place(access.place);
  const int target = static_cast<int>(access.window.geometry->members()[access.target]);
  if (place.has_repeats() && access.kind == WindowAccess::put)
    verdicts_.convict("a put's target buffer overlaps itself",
                      {sites_.subject(site, "", "this call's target datatype names a byte twice")});
  for (const Footprint::Run& run : place.runs()) {
    if (outgoing.uses.size() >= most_uses) return;
    const WindowUse use{run.start, run.end, device_.job_view().rank(), site, access.kind,
                        access.op, fetches};
    if (const WindowUse* earlier = outgoing.uses.add(use))
      verdicts_.convict(conflict_text(target, access.window.label()),
                        {sites_.subject(earlier->site, "", use_text(*earlier)),
                         sites_.subject(site, "", use_text(use))});
  }
}

std::optional<WindowCheck::Misuse> WindowCheck::misuse_in(const Window& window,
                                                          const WindowSync& sync) {
  const bool opens_access = sync.kind == WindowSync::fence || sync.kind == WindowSync::start ||
                            sync.kind == WindowSync::lock;
  const bool frees = sync.kind == WindowSync::free;
  const char* what =
      frees ? "a window is freed inside an epoch" : "an epoch is opened inside another";
  constexpr const char* opened = "the open one began with";
  if ((opens_access || frees) && window.start) return Misuse{what, opened, *window.start};
  if ((sync.kind == WindowSync::post || sync.kind == WindowSync::fence || frees) && window.post)
    return Misuse{what, opened, *window.post};
  if (!opens_access && !frees) return std::nullopt;
  if (!window.locks.empty()) {
    // Locks on different ranks may be held together.
    const bool is_of_one = sync.kind == WindowSync::lock && sync.target != WindowSync::all &&
                           !window.locks.contains(WindowSync::all);
    const auto held = is_of_one ? window.locks.find(sync.target) : window.locks.begin();
    if (held == window.locks.end()) return std::nullopt;
    return Misuse{what, opened, held->second};
  }
  if (window.outgoing.empty() || (sync.kind == WindowSync::fence && !sync.no_precede))
    return std::nullopt;
  return Misuse{
      sync.kind == WindowSync::fence ? "a fence asserts that no access precedes it" : what,
      "no fence has completed", window.outgoing.begin()->second.first};
}

void WindowCheck::convict_of(const Window& window, const Misuse& misuse) {
  verdicts_.convict(fmt::format("{}, on {}", misuse.what, window.label),
                    {sites_.subject(sites_.current(), "", "the call is"),
                     sites_.subject(misuse.site, "", misuse.role)});
}

void WindowCheck::synchronizing(const WindowSync& sync) {
  Window& window = state_of(sync.window);
  if (sync.kind != WindowSync::flush && sync.kind != WindowSync::flush_local)
    window.label = sync.window.label();
  // Where the client raises an error for it, the application may want to handle that.
  if (const std::optional<Misuse> misuse = misuse_in(window, sync))
    note_sides_of_error({sites_.subject(misuse->site, "", misuse->role)});

  if (sync.kind == WindowSync::fence || sync.kind == WindowSync::complete)
    tell_targets(window, sync.window, sync.kind == WindowSync::fence);
  if (sync.kind != WindowSync::fence && sync.kind != WindowSync::post) return;
  // Before the call, since a peer may close this epoch before the call has returned.
  const auto exposure = make_ref<Exposure>();
  exposure->opened = sites_.current();
  exposure->no_put = sync.no_put;
  if (sync.kind == WindowSync::fence) expose(window, {nobody, ++window.fences}, exposure);
  for (const int origin : sync.group)
    expose(window, {origin, ++window.posts_by_origin[origin]}, exposure);
}

void WindowCheck::expose(Window& window, EpochName name, const Ref<Exposure>& exposure) {
  window.exposures[name] = exposure;
  window.exposures.erase({name.first, name.second - epochs_kept});
}

void WindowCheck::synchronized(const WindowSync& sync) {
  const auto entry = windows_.find(key_of(sync.window.geometry->context()));
  Window& window = entry->second;
  if (const std::optional<Misuse> misuse = misuse_in(window, sync)) {
    forget_sides_of_error();
    convict_of(window, *misuse);
  }
  const auto complete = [&](bool is_remote) {
    const bool is_all = sync.target == WindowSync::all;
    auto at = is_all ? window.outgoing.begin() : window.outgoing.lower_bound(sync.target);
    while (at != window.outgoing.end() && (is_all || at->first == sync.target)) {
      at->second.holds.conclude();
      at->second.uses.remove_fetches();
      at = is_remote ? window.outgoing.erase(at) : std::next(at);
    }
  };
  switch (sync.kind) {
    case WindowSync::post: window.post = sites_.current(); break;
    case WindowSync::wait: window.post.reset(); break;
    case WindowSync::start:
      window.start = sites_.current();
      for (const int target : sync.group) ++window.starts_by_target[target];
      break;
    case WindowSync::lock: window.locks[sync.target] = sites_.current(); break;
    case WindowSync::flush_local: complete(false); break;
    case WindowSync::free:
      // The last epoch's notes may have come by another path than the call's own barrier.
      device_.progress().advance();
      windows_.erase(entry);
      break;
    default:
      complete(true);
      if (sync.kind == WindowSync::complete) window.start.reset();
      if (sync.kind == WindowSync::unlock) window.locks.erase(sync.target);
  }
}

void WindowCheck::tell_targets(Window& window, const Party& party, bool is_fence) {
  for (const auto& [target, outgoing] : window.outgoing) {
    const ProcessId process = party.geometry->members()[target];
    if (!window.locks.empty() || !device_.directory().in_own_job(process)) continue;
    const Head head{party.geometry->context(), is_fence ? nobody : party.rank,
                    is_fence ? window.fences : window.starts_by_target[target]};
    const std::vector<WindowUse> uses = outgoing.uses.all();
    for (const WindowUse& use : uses) notes_.introduce(static_cast<int>(process), use.site);
    for (size_t first = 0; first < uses.size(); first += uses_in_a_note)
      notes_.send(static_cast<int>(process), Notes::accesses, head,
                  {reinterpret_cast<const char*>(&uses[first]),
                   std::min(uses_in_a_note, uses.size() - first) * sizeof(WindowUse)});
  }
}

void WindowCheck::take(std::string_view note) {
  const Head head = Notes::take<Head>(note);
  const auto window = windows_.find(key_of(head.context));
  if (window == windows_.end()) return;
  const std::string& label = window->second.label;
  const auto found = window->second.exposures.find({static_cast<int>(head.origin), head.epoch});
  if (found == window->second.exposures.end()) return;
  Exposure& exposure = *found->second;
  const auto side_of = [&](const WindowUse& use) {
    return notes_.side(use.origin, use.site, use_text(use));
  };
  while (!note.empty() && exposure.uses.size() < 4 * most_uses) {
    const auto use = Notes::take<WindowUse>(note);
    if (exposure.no_put && use.writes())
      verdicts_.convict(
          fmt::format("a rank has asserted that nobody writes its part of {}", label),
          {sites_.subject(exposure.opened, "", "it asserted that with"), side_of(use)});
    if (const WindowUse* earlier = exposure.uses.add(use))
      verdicts_.convict(conflict_text(device_.job_view().rank(), label),
                        {side_of(*earlier), side_of(use)});
  }
}

}  // namespace plumb::audit
