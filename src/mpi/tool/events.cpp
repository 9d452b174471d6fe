// The tool interface's events. Each is delivered at once, on the thread that raised it.
#include <algorithm>

#include "device/platform/clock.hpp"
#include "src/mpi/runtime/runtime.hpp"
#include "src/mpi/runtime/tool_events.hpp"
#include "src/mpi/tool/interface.hpp"

namespace plumb::mpi {
namespace {

struct EventType {
  std::string_view name;
  std::string_view description;
  int elements;  // each an int
};

// In the order of ToolEvent.
constexpr EventType event_types[] = {
    {"plumb_error_raised", "An error handler is about to run. The element is the code.", 1},
    {"plumb_communicator_created", "The elements are its size and this process's rank.", 2},
    {"plumb_communicator_freed", "The elements are its size and this process's rank.", 2},
};

struct Callback {
  using Function = void(ToolHandle instance, ToolHandle registration, int safety, void* user_data);
  Function* function = nullptr;
  void* user_data = nullptr;
};

struct Registration {
  using DroppedHandler = void(int64_t count, ToolHandle registration, int source, int safety,
                              void* user_data);

  Callback& callback(int safety) { return callbacks[safety - MPI_T_CB_REQUIRE_NONE]; }
  void tell_dropped(ToolHandle handle, int safety, void* user_data) const {
    if (dropped != 0 && dropped_handler)
      dropped_handler(dropped, handle, 0, front->from_core(safety), user_data);
  }

  const Front* front;
  ToolEvent event;
  std::array<Callback, safety_set.count> callbacks;
  DroppedHandler* dropped_handler = nullptr;
  // Events for which no callback was safe enough, since the last that was delivered.
  int64_t dropped = 0;
};

struct EventInstance {
  ToolEventData data;
  int elements;
  int64_t time;
};

std::map<ToolHandle, Registration> registrations;
// Those whose callbacks are running.
std::map<ToolHandle, EventInstance> instances;

// The callback may free its registration.
void deliver_to(ToolHandle handle, Registration& live, EventInstance event) {
  const int needed =
      thread_use.any_may_call() ? MPI_T_CB_REQUIRE_THREAD_SAFE : MPI_T_CB_REQUIRE_MPI_RESTRICTED;
  int safety = needed;
  while (safety < MPI_T_CB_REQUIRE_ASYNC_SIGNAL_SAFE && !live.callback(safety).function) ++safety;
  const Callback callback = live.callback(safety);
  if (!callback.function) return (void)++live.dropped;

  const Registration registration = live;
  live.dropped = 0;
  for (int& value : event.data) value = registration.front->from_core(value);
  ToolHandle instance = tool::state().new_handle();
  instances.emplace(instance, event);
  {
    const Unlocked unlocked(library().lock);
    registration.tell_dropped(handle, needed, callback.user_data);
    callback.function(instance, handle, registration.front->from_core(needed), callback.user_data);
  }
  instances.erase(instance);
}

void deliver(ToolEvent event, ToolEventData data) {
  const EventInstance instance{data, event_types[static_cast<int>(event)].elements,
                               now_nanoseconds()};
  for (auto next = registrations.begin(); next != registrations.end();) {
    ToolHandle handle = next->first;
    if (next->second.event == event) deliver_to(handle, next->second, instance);
    next = registrations.upper_bound(handle);
  }
}

// No hint has a meaning to an event.
int give_no_hints(InfoHandle* info) {
  return info ? tool::give(info, publish(make_ref<Info>())) : MPI_T_ERR_INVALID;
}

template <class Body>
int with_source(int index, Body body) {
  return tool::when_initialized([&] { return index == 0 ? body() : MPI_T_ERR_INVALID_INDEX; });
}

template <class Body>
int with_event_type(int index, Body body) {
  return tool::when_initialized([&] {
    if (index < 0 || index >= tool::event_count()) return MPI_T_ERR_INVALID_INDEX;
    return body(event_types[index]);
  });
}

template <class Map, class Body>
int with_entry(Map& map, ToolHandle handle, Body body) {
  return tool::when_initialized([&] {
    const auto found = map.find(handle);
    return found == map.end() ? MPI_T_ERR_INVALID_HANDLE : body(found->second);
  });
}

template <class Body>
int with_callback(ToolHandle handle, int safety, Body body) {
  return with_entry(registrations, handle, [&](Registration& found) {
    return Front::is_constant(safety) ? body(found.callback(safety)) : MPI_T_ERR_INVALID;
  });
}

}  // namespace

int tool::event_count() { return std::size(event_types); }

void tool::drop_registrations() {
  registrations.clear();
  tool_event_listener = nullptr;
}

int api::T_source_get_num(int* num_sources) {
  return tool::when_initialized([&] { return tool::give(num_sources, 1); });
}

int api::T_source_get_info(int source_index, char* name, int* name_len, char* desc, int* desc_len,
                           int* ordering, int64_t* ticks_per_second, int64_t* max_ticks,
                           InfoHandle* info) {
  return with_source(source_index, [&] {
    tool::offer_text(name, name_len, "plumb_clock");
    tool::offer_text(desc, desc_len,
                     "The host's monotonic clock. Threads may raise events at once.");
    tool::offer(ordering, MPI_T_SOURCE_UNORDERED);
    tool::offer<int64_t>(ticks_per_second, 1'000'000'000);
    tool::offer<int64_t>(max_ticks, INT64_MAX);
    return info ? give_no_hints(info) : MPI_SUCCESS;
  });
}

int api::T_source_get_timestamp(int source_index, int64_t* timestamp) {
  return with_source(source_index, [&] { return tool::give(timestamp, now_nanoseconds()); });
}

int api::T_event_get_num(int* num_events) {
  return tool::when_initialized([&] { return tool::give(num_events, tool::event_count()); });
}

int api::T_event_get_index(const char* name, int* event_index) {
  return tool::when_initialized([&] {
    if (!name) return MPI_T_ERR_INVALID;
    for (int index = 0; index < tool::event_count(); ++index)
      if (event_types[index].name == name) return tool::give(event_index, index);
    return MPI_T_ERR_INVALID_NAME;
  });
}

int api::T_event_get_info(int event_index, char* name, int* name_len, int* verbosity,
                          DatatypeList datatypes, int64_t* displacements, int* num_elements,
                          ToolHandle* enumtype, InfoHandle* info, char* desc, int* desc_len,
                          int* bind) {
  return with_event_type(event_index, [&](const EventType& type) {
    for (int index = 0; num_elements && index < std::min(*num_elements, type.elements); ++index) {
      if (datatypes) datatypes.set(index, MPI_INT);
      if (displacements) displacements[index] = index * int64_t{sizeof(int)};
    }
    tool::offer(num_elements, type.elements);
    tool::offer_text(name, name_len, type.name);
    tool::offer_text(desc, desc_len, type.description);
    tool::offer(verbosity, MPI_T_VERBOSITY_USER_BASIC);
    tool::offer(enumtype, ToolHandle());
    tool::offer(bind, MPI_T_BIND_NO_OBJECT);
    return info ? give_no_hints(info) : MPI_SUCCESS;
  });
}

int api::T_event_handle_alloc(const Front& front, int event_index, void* /*obj_handle*/,
                              Info* /*info*/, ToolHandle* registration) {
  return with_event_type(event_index, [&](const EventType&) {
    if (!registration) return MPI_T_ERR_INVALID;
    *registration = tool::state().new_handle();
    registrations.emplace(*registration, Registration{&front, static_cast<ToolEvent>(event_index)});
    tool_event_listener = deliver;
    return MPI_SUCCESS;
  });
}

int api::T_event_handle_free(ToolHandle registration, void* user_data,
                             AnyFunction* free_cb_function) {
  return with_entry(registrations, registration, [&](Registration& found) {
    Registration freed = found;
    registrations.erase(registration);
    if (registrations.empty()) tool_event_listener = nullptr;
    const Unlocked unlocked(library().lock);
    freed.tell_dropped(registration, MPI_T_CB_REQUIRE_NONE, user_data);
    if (free_cb_function)
      reinterpret_cast<void (*)(ToolHandle, int, void*)>(free_cb_function)(
          registration, freed.front->from_core(MPI_T_CB_REQUIRE_NONE), user_data);
    return MPI_SUCCESS;
  });
}

int api::T_event_handle_set_info(ToolHandle registration, Info* /*info*/) {
  return with_entry(registrations, registration, [](Registration&) { return MPI_SUCCESS; });
}

int api::T_event_handle_get_info(ToolHandle registration, InfoHandle* info_used) {
  return with_entry(registrations, registration,
                    [&](Registration&) { return give_no_hints(info_used); });
}

int api::T_event_register_callback(ToolHandle registration, int cb_safety, Info* /*info*/,
                                   void* user_data, AnyFunction* function) {
  return with_callback(registration, cb_safety, [&](Callback& callback) {
    callback = {reinterpret_cast<Callback::Function*>(function), user_data};
    return MPI_SUCCESS;
  });
}

int api::T_event_callback_set_info(ToolHandle registration, int cb_safety, Info* /*info*/) {
  return with_callback(registration, cb_safety, [](Callback&) { return MPI_SUCCESS; });
}

int api::T_event_callback_get_info(ToolHandle registration, int cb_safety, InfoHandle* info_used) {
  return with_callback(registration, cb_safety,
                       [&](Callback&) { return give_no_hints(info_used); });
}

int api::T_event_set_dropped_handler(ToolHandle registration, AnyFunction* function) {
  return with_entry(registrations, registration, [&](Registration& found) {
    found.dropped_handler = reinterpret_cast<Registration::DroppedHandler*>(function);
    return MPI_SUCCESS;
  });
}

int api::T_event_read(ToolHandle instance, int element_index, void* buffer) {
  return with_entry(instances, instance, [&](const EventInstance& event) {
    if (element_index < 0 || element_index >= event.elements) return MPI_T_ERR_INVALID_INDEX;
    return tool::give(static_cast<int*>(buffer), event.data[element_index]);
  });
}

int api::T_event_copy(ToolHandle instance, void* buffer) {
  return with_entry(instances, instance, [&](const EventInstance& event) {
    if (!buffer) return MPI_T_ERR_INVALID;
    std::copy_n(event.data.begin(), event.elements, static_cast<int*>(buffer));
    return MPI_SUCCESS;
  });
}

int api::T_event_get_timestamp(ToolHandle instance, int64_t* timestamp) {
  return with_entry(instances, instance,
                    [&](const EventInstance& event) { return tool::give(timestamp, event.time); });
}

int api::T_event_get_source(ToolHandle instance, int* source_index) {
  return with_entry(instances, instance,
                    [&](const EventInstance&) { return tool::give(source_index, 0); });
}

}  // namespace plumb::mpi
