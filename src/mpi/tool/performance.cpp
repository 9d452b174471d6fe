// Performance variables: a level for each kind of live object, then the counts of messages.

#include <algorithm>

#include "src/mpi/runtime/chapter.hpp"
#include "src/mpi/runtime/runtime.hpp"
#include "src/mpi/tool/counts.hpp"
#include "src/mpi/tool/interface.hpp"

namespace plumb::mpi {
namespace {

using Gauges = std::map<ToolHandle, tool::Gauge>;

constexpr int unmatched_variable = counted_kinds;
// The only counter, and so the only variable that can be started, stopped and written.
constexpr int sent_variable = counted_kinds + 1;

// Keeps the counter from falling back when its device goes.
struct SentMessages final : ChapterOf<SentMessages> {
  ~SentMessages() override { earlier = total(); }

  static uint64_t total() {
    uint64_t sum = earlier;
    if (current())
      device().for_each_shard([&](Shard& shard) { sum += shard.messenger.messages_sent(); });
    return sum;
  }

  static inline uint64_t earlier = 0;
};

std::string variable_name(int variable) {
  if (variable == unmatched_variable) return "plumb_unmatched_messages";
  if (variable == sent_variable) return "plumb_sent_messages";
  std::string name = fmt::format("plumb_live_{}s", counted_name(variable));
  std::replace(name.begin(), name.end(), ' ', '_');
  return name;
}

std::string variable_description(int variable) {
  if (variable == unmatched_variable) return "Messages that have arrived and have no receive yet.";
  if (variable == sent_variable) return "Messages that this process sent, in collectives too.";
  return fmt::format("The {}s that the application has yet to free.", counted_name(variable));
}

int variable_class(int variable) {
  return variable == sent_variable ? MPI_T_PVAR_CLASS_COUNTER : MPI_T_PVAR_CLASS_LEVEL;
}

bool is_variable(int variable) { return variable >= 0 && variable < tool::performance_count(); }

uint64_t unmatched_messages() {
  if (!current_runtime) return 0;
  uint64_t count = 0;
  device().for_each_shard([&](Shard& shard) {
    const auto& messages = shard.messenger.matcher().messages();
    for (const Message* message = messages.first(); message; message = messages.after(*message))
      count += message->envelope().context.channel() == Channel::user;
  });
  return count;
}

unsigned long long reading_of(const tool::Gauge& gauge) {
  if (gauge.variable == unmatched_variable) return unmatched_messages();
  if (gauge.variable != sent_variable) return live_count(gauge.variable);
  return gauge.counted + (gauge.running ? SentMessages::total() - gauge.mark : 0);
}

void set_counter(tool::Gauge& gauge, uint64_t value, bool running) {
  gauge = {gauge.variable, running, value, SentMessages::total()};
}

template <class Body>
int with_session(ToolHandle session, Body body) {
  return tool::when_initialized([&] {
    const auto found = tool::state().sessions.find(session);
    if (found == tool::state().sessions.end()) return MPI_T_ERR_INVALID_SESSION;
    return body(found->second);
  });
}

template <class Body>
int with_gauge(ToolHandle session, ToolHandle handle, Body body) {
  return with_session(session, [&](Gauges& gauges) {
    const auto found = gauges.find(handle);
    return found == gauges.end() ? MPI_T_ERR_INVALID_HANDLE : body(found->second);
  });
}

// Changes one counter, or all the session's. `refusal` is the code for a variable that is no
// counter.
template <class Change>
int change_counters(const Front& front, ToolHandle session, ToolHandle handle, int refusal,
                    Change change) {
  const auto change_one = [&](tool::Gauge& gauge) {
    if (gauge.variable != sent_variable) return refusal;
    change(gauge);
    return MPI_SUCCESS;
  };
  if (!Front::is(handle, front.t_pvar_all_handles)) return with_gauge(session, handle, change_one);
  return with_session(session, [&](Gauges& gauges) {
    for (auto& entry : gauges) change_one(entry.second);
    return MPI_SUCCESS;
  });
}

}  // namespace

std::unique_ptr<Chapter> open_sent_messages() { return std::make_unique<SentMessages>(); }

int tool::performance_count() { return sent_variable + 1; }

int api::T_pvar_get_num(int* num_pvar) {
  return tool::when_initialized([&] { return tool::give(num_pvar, tool::performance_count()); });
}

int api::T_pvar_get_info(int pvar_index, char* name, int* name_len, int* verbosity, int* var_class,
                         DatatypeHandle* datatype, ToolHandle* enumtype, char* desc, int* desc_len,
                         int* bind, int* readonly, int* continuous, int* atomic) {
  return tool::when_initialized([&] {
    if (!is_variable(pvar_index)) return MPI_T_ERR_INVALID_INDEX;
    const bool is_counter = pvar_index == sent_variable;
    tool::offer_text(name, name_len, variable_name(pvar_index));
    tool::offer<int>(verbosity, MPI_T_VERBOSITY_USER_BASIC);
    tool::offer(var_class, variable_class(pvar_index));
    tool::offer<DatatypeHandle>(datatype, MPI_UNSIGNED_LONG_LONG);
    tool::offer(enumtype, ToolHandle());
    tool::offer_text(desc, desc_len, variable_description(pvar_index));
    tool::offer<int>(bind, MPI_T_BIND_NO_OBJECT);
    tool::offer<int>(readonly, !is_counter);
    tool::offer<int>(continuous, !is_counter);
    tool::offer<int>(atomic, is_counter);
    return MPI_SUCCESS;
  });
}

int api::T_pvar_get_index(const char* name, int var_class, int* pvar_index) {
  return tool::when_initialized([&] {
    if (!name) return MPI_T_ERR_INVALID;
    for (int index = 0; is_variable(index); ++index)
      if (variable_class(index) == var_class && variable_name(index) == name)
        return tool::give(pvar_index, index);
    return MPI_T_ERR_INVALID_NAME;
  });
}

int api::T_pvar_session_create(ToolHandle* session) {
  return tool::when_initialized([&] {
    if (!session) return MPI_T_ERR_INVALID;
    const auto made = tool::state().new_handle();
    tool::state().sessions.try_emplace(made);
    return tool::give(session, made);
  });
}

int api::T_pvar_session_free(ToolHandle* session) {
  return tool::when_initialized([&] {
    if (!session || tool::state().sessions.erase(*session) == 0) return MPI_T_ERR_INVALID_SESSION;
    return tool::give(session, ToolHandle());
  });
}

int api::T_pvar_handle_alloc(ToolHandle session, int pvar_index, void* /*obj_handle*/,
                             ToolHandle* handle, int* count) {
  return with_session(session, [&](Gauges& gauges) {
    if (!is_variable(pvar_index)) return MPI_T_ERR_INVALID_INDEX;
    if (!handle) return MPI_T_ERR_INVALID;
    const auto made = tool::state().new_handle();
    gauges[made].variable = pvar_index;
    tool::offer(count, 1);
    return tool::give(handle, made);
  });
}

int api::T_pvar_handle_free(ToolHandle session, ToolHandle* handle) {
  return with_session(session, [&](Gauges& gauges) {
    if (!handle || gauges.erase(*handle) == 0) return MPI_T_ERR_INVALID_HANDLE;
    return tool::give(handle, ToolHandle());
  });
}

int api::T_pvar_start(const Front& front, ToolHandle session, ToolHandle handle) {
  return change_counters(front, session, handle, MPI_T_ERR_PVAR_NO_STARTSTOP,
                         [](tool::Gauge& gauge) { set_counter(gauge, reading_of(gauge), true); });
}

int api::T_pvar_stop(const Front& front, ToolHandle session, ToolHandle handle) {
  return change_counters(front, session, handle, MPI_T_ERR_PVAR_NO_STARTSTOP,
                         [](tool::Gauge& gauge) { set_counter(gauge, reading_of(gauge), false); });
}

int api::T_pvar_reset(const Front& front, ToolHandle session, ToolHandle handle) {
  return change_counters(front, session, handle, MPI_T_ERR_PVAR_NO_WRITE,
                         [](tool::Gauge& gauge) { set_counter(gauge, 0, gauge.running); });
}

int api::T_pvar_read(ToolHandle session, ToolHandle handle, void* buf) {
  return with_gauge(session, handle, [&](tool::Gauge& gauge) {
    return tool::give(static_cast<unsigned long long*>(buf), reading_of(gauge));
  });
}

int api::T_pvar_write(ToolHandle session, ToolHandle handle, const void* buf) {
  return with_gauge(session, handle, [&](tool::Gauge& gauge) {
    if (gauge.variable != sent_variable) return MPI_T_ERR_PVAR_NO_WRITE;
    if (!buf) return MPI_T_ERR_INVALID;
    set_counter(gauge, *static_cast<const unsigned long long*>(buf), gauge.running);
    return MPI_SUCCESS;
  });
}

int api::T_pvar_readreset(ToolHandle session, ToolHandle handle, void* buf) {
  return with_gauge(session, handle, [&](tool::Gauge& gauge) {
    if (gauge.variable != sent_variable) return MPI_T_ERR_PVAR_NO_WRITE;
    const int code = tool::give(static_cast<unsigned long long*>(buf), reading_of(gauge));
    if (code == MPI_SUCCESS) set_counter(gauge, 0, gauge.running);
    return code;
  });
}

}  // namespace plumb::mpi
