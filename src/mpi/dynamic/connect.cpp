#include <netinet/in.h>
#include <poll.h>

#include <cerrno>
#include <charconv>

#include "device/core/text.hpp"
#include "src/mpi/comm/api.hpp"
#include "src/mpi/construction/construction.hpp"
#include "src/mpi/dynamic/api.hpp"
#include "src/mpi/dynamic/meeting.hpp"
#include "src/mpi/dynamic/other_jobs.hpp"
#include "src/mpi/request/request.hpp"
#include "src/mpi/runtime/chapter.hpp"

namespace plumb::mpi {
namespace {

struct OpenPorts final : public ChapterOf<OpenPorts> {
  std::vector<Ref<Port>>::iterator find(const char* name) {
    auto port = ports.begin();
    while (port != ports.end() && !(name && (*port)->name() == name)) ++port;
    if (port == ports.end())
      raise(MPI_ERR_PORT, "port_name is not a port that this process has open");
    return port;
  }

  std::vector<Ref<Port>> ports;
};

int64_t connect_seconds() { return runtime().settings.integer("PLUMB_CONNECT_SECONDS"); }

int64_t timeout_of(InfoHandle handle, int64_t fallback) {
  const Info* info = resolve_optional<Info>(handle, "info");
  const std::optional<std::string_view> text = info ? info->get("timeout") : std::nullopt;
  if (!text) return fallback;
  int seconds = 0;
  if (std::from_chars(text->begin(), text->end(), seconds).ptr != text->end() || seconds < 1)
    raise(MPI_ERR_INFO_VALUE, "timeout is \"{}\", which is no positive number of seconds",
          printable(*text));
  return seconds;
}

bool leads_to_other_host(int socket) {
  sockaddr_storage own{}, peer{};
  socklen_t own_length = sizeof own, peer_length = sizeof peer;
  if (getsockname(socket, reinterpret_cast<sockaddr*>(&own), &own_length) != 0 ||
      getpeername(socket, reinterpret_cast<sockaddr*>(&peer), &peer_length) != 0)
    raise(MPI_ERR_ARG, "fd is {}, which is not a connected socket", socket);
  if (peer.ss_family == AF_INET) {
    const in_addr_t address = reinterpret_cast<sockaddr_in&>(peer).sin_addr.s_addr;
    return ntohl(address) >> IN_CLASSA_NSHIFT != IN_LOOPBACKNET &&
           address != reinterpret_cast<sockaddr_in&>(own).sin_addr.s_addr;
  }
  return peer.ss_family == AF_INET6 &&
         !IN6_ARE_ADDR_EQUAL(&reinterpret_cast<sockaddr_in6&>(peer).sin6_addr,
                             &reinterpret_cast<sockaddr_in6&>(own).sin6_addr);
}

// Port names are all of one length, so nothing of the application's own is read.
std::string swap_port_names(int socket, const std::string& mine) {
  std::string theirs(mine.size(), '\0');
  for (size_t sent = 0, received = 0; received < theirs.size();) {
    const bool sending = sent < mine.size();
    const ssize_t moved =
        sending ? ::send(socket, &mine[sent], mine.size() - sent, MSG_DONTWAIT | MSG_NOSIGNAL)
                : ::recv(socket, &theirs[received], theirs.size() - received, MSG_DONTWAIT);
    if (moved > 0)
      (sending ? sent : received) += moved;
    else if (moved < 0 && (errno == EAGAIN || errno == EINTR))
      await_descriptor(socket, sending ? POLLOUT : POLLIN);
    else
      raise(MPI_ERR_OTHER, "the socket was closed before its other end had joined");
  }
  return theirs;
}

// Asks the launcher, which may take a while. Its failures are of the class `code`.
template <class Ask>
bool ask_name_service(int code, Ask ask) {
  Bootstrap& bootstrap = *runtime().bootstrap;
  try {
    const Unlocked unlocked(library().lock);
    return ask(bootstrap);
  } catch (const Error& error) {
    throw Failure(code, error.what());
  }
}

}  // namespace

std::unique_ptr<Chapter> open_ports() { return std::make_unique<OpenPorts>(); }

namespace api {

void Open_port(const Front& front, Info*, char& port_name) {
  copy_text(OpenPorts::get().ports.emplace_back(make_ref<Port>())->name(), &port_name,
            front.max_port_name - 1);
}

void Close_port(const char* port_name) {
  const auto port = OpenPorts::get().find(port_name);
  (*port)->close();
  OpenPorts::get().ports.erase(port);
}

void Comm_accept(const char* port_name, InfoHandle info, int root, Comm& comm,
                 CommHandle& newcomm) {
  newcomm = MPI_COMM_NULL;
  check_meeting_root(comm, root);
  newcomm = publish(meet_over_stream(comm, root, [&] {
    const Ref<Port> port = *OpenPorts::get().find(port_name);
    return port->accept(timeout_of(info, 0));
  }));
}

void Comm_connect(const char* port_name, InfoHandle info, int root, Comm& comm,
                  CommHandle& newcomm) {
  newcomm = MPI_COMM_NULL;
  check_meeting_root(comm, root);
  newcomm = publish(meet_over_stream(comm, root, [&] {
    if (!port_name) raise(MPI_ERR_PORT, "port_name is a null pointer");
    return call_port(port_name, timeout_of(info, connect_seconds()));
  }));
}

void Comm_join(int fd, CommHandle& intercomm) {
  intercomm = MPI_COMM_NULL;
  const Ref<Port> port = make_ref<Port>(leads_to_other_host(fd));
  const std::string theirs = swap_port_names(fd, port->name());
  // Threads may join at once, so each has a communicator of its own.
  const Ref<Comm> alone = make_child(*runtime().self, device().issuer().issue_grant(), {1, 0});
  intercomm = publish(meet_over_stream(*alone, 0, [&] {
    return port->name() < theirs ? port->accept(connect_seconds())
                                 : call_port(theirs, connect_seconds());
  }));
}

void Comm_disconnect(CommHandle& comm) {
  {
    const Ref<Comm> leaving = resolve<Comm>(comm, "comm");
    if (leaving->is_predefined())
      raise(MPI_ERR_COMM, "comm is predefined, and cannot be disconnected");
    leaving->attributes().delete_all(*leaving);
    wait_for_requests_on(*leaving);
    wait_for_all(*leaving);
    Comm_free(comm);
  }
  release_unused_jobs();
  flush_to_other_jobs();
}

void Publish_name(const Front& front, std::string_view service_name, Info*,
                  std::string_view port_name) {
  if (std::ssize(port_name) >= front.max_port_name)
    raise(MPI_ERR_PORT, "port_name has {} characters, but at most {} fit", port_name.size(),
          front.max_port_name - 1);
  const std::string service(service_name), port(port_name);
  if (!ask_name_service(MPI_ERR_SERVICE,
                        [&](Bootstrap& launcher) { return launcher.publish_name(service, port); }))
    raise(MPI_ERR_SERVICE, "the name \"{}\" is published already", printable(service));
}

void Unpublish_name(std::string_view service_name, Info*, std::string_view) {
  const std::string service(service_name);
  if (!ask_name_service(MPI_ERR_SERVICE,
                        [&](Bootstrap& launcher) { return launcher.unpublish_name(service); }))
    raise(MPI_ERR_SERVICE, "the name \"{}\" is not published", printable(service));
}

void Lookup_name(const Front& front, std::string_view service_name, Info*, char& port_name) {
  const std::string service(service_name);
  std::string port;
  if (!ask_name_service(MPI_ERR_NAME,
                        [&](Bootstrap& launcher) { return launcher.lookup_name(service, port); }))
    raise(MPI_ERR_NAME, "the name \"{}\" is not published", printable(service));
  copy_text(port, &port_name, front.max_port_name - 1);
}

}  // namespace api
}  // namespace plumb::mpi
