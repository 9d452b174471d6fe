#include "src/mpi/session/session.hpp"

#include <algorithm>

#include "device/core/text.hpp"
#include "src/mpi/base/argument.hpp"
#include "src/mpi/comm/comm.hpp"
#include "src/mpi/group/group.hpp"
#include "src/mpi/life/life.hpp"
#include "src/mpi/p2p/buffered.hpp"
#include "src/mpi/runtime/runtime.hpp"
#include "src/mpi/session/api.hpp"

namespace plumb::mpi {
namespace {

constexpr std::string_view process_sets[] = {"mpi://WORLD", "mpi://SELF", "mpix://SHARED"};
constexpr std::string_view thread_levels[] = {"MPI_THREAD_SINGLE", "MPI_THREAD_FUNNELED",
                                              "MPI_THREAD_SERIALIZED", "MPI_THREAD_MULTIPLE"};

Ref<const ConnectionTable> members_of_set(std::string_view name) {
  const std::string wanted = lower_case(name);
  const ConnectionTable& world = runtime().world->peers();
  if (wanted == "mpi://world") return world;
  if (wanted == "mpi://self") return runtime().self->peers();
  if (wanted != "mpix://shared")
    raise(MPI_ERR_ARG, "there is no process set \"{}\"", printable(name));
  const Job& job = device().directory().own_job();
  return world.select(RankMap(job.ranks_on(job.node_of(runtime().world->rank()))));
}

// Every level is granted, and the highest is the default.
Ref<Info> session_hints(const Info* info) {
  Ref<Info> hints = info ? info->clone() : make_ref<Info>();
  const std::string level(hints->get("thread_level").value_or("MPI_THREAD_MULTIPLE"));
  if (std::find(std::begin(thread_levels), std::end(thread_levels), level) ==
      std::end(thread_levels))
    raise(MPI_ERR_INFO_VALUE, "thread_level is \"{}\", which is no thread level", printable(level));
  hints->set("thread_level", level);
  return hints;
}

}  // namespace

namespace api {

void Session_init(InfoHandle info, ErrorHandler* errhandler, SessionHandle* session) {
  const Ref<ErrorHandler> handler =
      errhandler ? suitable_error_handler(*errhandler, Kind::session) : fatal_error_handler();
  try {
    if (!session) raise(MPI_ERR_ARG, "session is a null pointer");
    *session = MPI_SESSION_NULL;
    const Ref<Session> made =
        make_ref<Session>(handler, session_hints(resolve_optional<Info>(info, "info")));
    start_for_session();
    *session = publish(made);
  } catch (...) {
    rethrow_to(*handler);
  }
}

void Session_finalize(SessionHandle& session) {
  retire<Session>(session, "session");
  end_of_session();
}

void Session_get_info(Session& session, InfoHandle& info_used) {
  info_used = publish(session.hints().clone());
}

void Session_set_info(Session& session, Info* info) {
  if (!info) return;
  for (const auto& entry : info->entries())
    if (entry.first != "thread_level") session.hints().set(entry.first, entry.second);
}

void Session_get_num_psets(Session&, Info*, int& npset_names) {
  npset_names = std::size(process_sets);
}

void Session_get_nth_pset(Session&, Info*, int n, int& len, char* pset_name) {
  if (n < 0 || n >= std::ssize(process_sets))
    raise(MPI_ERR_ARG, "n is {}, but there are {} process sets", n, std::size(process_sets));
  if (!checked_array(pset_name, len, "pset_name").empty())
    copy_text(process_sets[n], pset_name, len - 1);
  len = static_cast<int>(process_sets[n].size()) + 1;
}

void Session_get_pset_info(Session&, std::string_view pset_name, InfoHandle& info) {
  const Ref<Info> described = make_ref<Info>();
  described->set("mpi_size", std::to_string(members_of_set(pset_name)->size()));
  info = publish(described);
}

void Group_from_session_pset(Session& session, std::string_view pset_name, GroupHandle& newgroup) {
  newgroup = publish(make_ref<Group>(members_of_set(pset_name), session.buffer));
}

void Session_attach_buffer(const Front& front, Session& session, void* buffer, int64_t size) {
  attach_buffer(front, *session.buffer, buffer, size);
}

void Session_detach_buffer(Session& session, void* buffer_addr, int64_t& size) {
  detach_buffer(*session.buffer, buffer_addr, size);
}

void Session_flush_buffer(Session& session) { flush_buffer(*session.buffer); }

void Session_iflush_buffer(Session& session, RequestHandle& request) {
  request = publish(start_flush(*session.buffer, &session));
}

void Session_create_errhandler(const Front& front, AnyFunction* function,
                               ErrhandlerHandle& errhandler) {
  errhandler = create_error_handler(front, Kind::session, {function});
}

void Session_set_errhandler(Session& session, ErrorHandler& errhandler) {
  session.set_error_handler(suitable_error_handler(errhandler, Kind::session));
}

void Session_get_errhandler(Session& session, ErrhandlerHandle& errhandler) {
  errhandler = publish(*session.error_handler());
}

void Session_call_errhandler(const Front& front, Session&, int errorcode) {
  call_error_handler(front, errorcode);
}

}  // namespace api
}  // namespace plumb::mpi
