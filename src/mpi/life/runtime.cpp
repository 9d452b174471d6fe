#include "src/mpi/runtime/runtime.hpp"
#include "src/mpi/check/checks.hpp"
#include "src/mpi/comm/party.hpp"
#include "src/mpi/datatype/api.hpp"
#include "src/mpi/dynamic/api.hpp"
#include "src/mpi/entry/entry.hpp"
#include "src/mpi/file/api.hpp"
#include "src/mpi/info/info.hpp"
#include "src/mpi/life/life.hpp"
#include "src/mpi/memory/api.hpp"
#include "src/mpi/memory/blocks.hpp"
#include "src/mpi/p2p/api.hpp"
#include "src/mpi/request/api.hpp"
#include "src/mpi/tool/api.hpp"
#include "src/mpi/window/api.hpp"

namespace plumb::mpi {
namespace {

// Chapters are destroyed in the reverse of this order.
constexpr std::unique_ptr<Chapter> (*chapter_openers[])() = {
    open_checks,          open_block_source,   open_kind_types, open_detached_requests,
    open_finished_sends,  open_buffered_sends, open_windows,    open_holds_in_passing,
    open_representations, open_connected_jobs, open_ports,      open_parent,
    open_sent_messages,   open_leak_scopes};

Ref<Comm> make_predefined(OwnedGeometry geometry, std::string_view name) {
  Ref<Comm> comm = make_ref<Comm>(std::move(geometry), fatal_error_handler());
  comm->set_name(name);
  return comm;
}

void drop_predefined(Predefined<Kind::communicator> handle, Ref<Comm>& comm) {
  comm->abandon();
  library().handles.unbind(handle.slot());
  comm = nullptr;
}

const Comm* comm_in(const Slot& slot) {
  return slot.object->kind() == Kind::communicator ? static_cast<const Comm*>(slot.object)
                                                   : nullptr;
}

}  // namespace

Runtime::Runtime(Instance& joined)
    : instance(joined), settings(joined.settings), bootstrap(&joined.device.bootstrap()) {}

void Runtime::for_each_held(const std::function<void(const Held&)>& visit) {
  const ApplicationCall* entry = Entry::current();
  const bool ends_a_session = entry && std::string_view(entry->name) == "MPI_Session_finalize";
  library().handles.for_each_held([&](const Slot& slot) {
    const Kind kind = slot.object->kind();
    // These belong to no session.
    if (ends_a_session && (kind == Kind::info || kind == Kind::error_handler)) return;
    visit({static_cast<HeldKind>(kind), slot.site, slot.object->name()});
  });
  for (const auto& [base, block] : memory_blocks().held)
    visit({held_memory, block.site, "", block.bytes});
}

void Runtime::for_each_party(const std::function<void(const Party&)>& visit) {
  visit(party_of(*world));
  visit(party_of(*self));
  library().handles.for_each_held([&](const Slot& slot) {
    if (const Comm* comm = comm_in(slot)) visit(party_of(*comm));
  });
}

bool Runtime::any_thread_may_call() const { return thread_use.any_may_call(); }

void Runtime::published(Slot& slot) {
  holding_events->acquired(static_cast<HeldKind>(slot.object->kind()), slot.site);
  if (const Comm* comm = comm_in(slot); comm && slot.holds == 1)
    holding_events->constructed(party_of(*comm));
}

void Runtime::retired(Slot& slot) {
  holding_events->released(slot.site);
  if (const Comm* comm = comm_in(slot); comm && slot.holds == 0)
    holding_events->freed(party_of(*comm).owner);
}

void Runtime::give_way() {
  for (const auto& chapter : chapters) chapter->give_way();
}

void Runtime::finish_work() {
  for (const auto& chapter : chapters) chapter->finish_work();
}

void Runtime::reclaim() {
  holding_events = collective_events = nullptr;
  library().handles.observe(nullptr);
  library().handles.for_each_held([](Slot& slot) { slot.site = 0; });
  for (auto& entry : memory_blocks().held) entry.second.site = 0;
  // Work first, then what it uses. Info objects and error handlers may be used after MPI_Finalize,
  // and so stay until the library is unloaded.
  for (const Kind kind :
       {Kind::request, Kind::message, Kind::file, Kind::window, Kind::communicator, Kind::group,
        Kind::datatype, Kind::op, Kind::keyval, Kind::session})
    library().handles.reclaim(kind);
  while (!chapters.empty()) chapters.pop_back();
  default_file_error_handler() = returning_error_handler();
  drop_predefined(MPI_COMM_SELF, self);
  drop_predefined(MPI_COMM_WORLD, world);
}

void Runtime::forget() {
  current_device = nullptr;
  library().running = false;
  delete std::exchange(current_runtime, nullptr);
}

void start_runtime() {
  library().running = true;
  Instance& instance = join_process(Settings::from_environment, thread_use.any_may_call());
  Runtime& state = *(current_runtime = new Runtime(instance));
  current_device = &instance.device;
  OwnedGeometry world;
  OwnedGeometry self;
  instance.device.make_predefined(0, world, self);
  state.self = make_predefined(std::move(self), "MPI_COMM_SELF");
  state.world = make_predefined(std::move(world), "MPI_COMM_WORLD");
  instance.attach(state, true);
  describe_own_environment();
  for (const auto open : chapter_openers) state.chapters.push_back(open());
  holding_events = instance.audit->for_holdings();
  collective_events = instance.audit->for_collectives();
  if (holding_events) library().handles.observe(&state);
  for (const auto& chapter : state.chapters) chapter->greet();
}

void stop_runtime() {
  if (!runtime().instance.let_go(runtime())) return;
  if (const Ledger left = stop_process(); !left.is_zero())
    say(fmt::format("bug in Plumb, not in your program: finalize left {}", left.describe()));
}

}  // namespace plumb::mpi
