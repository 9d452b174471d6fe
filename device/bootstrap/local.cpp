#include "device/bootstrap/local.hpp"

#include <fcntl.h>

#include <climits>
#include <csignal>
#include <cstdio>

#include "device/bootstrap/local_channel.hpp"
#include "device/core/error.hpp"

namespace plumb {
namespace {

// A channel that carries nothing. When plumbrun's end closes, however plumbrun died, the kernel
// kills this process.
class Lifeline {
 public:
  explicit Lifeline(const std::string& address) : channel_(ControlChannel::connect(address)) {
    fcntl(channel_.descriptor(), F_SETOWN, getpid());
    fcntl(channel_.descriptor(), F_SETSIG, SIGKILL);
    fcntl(channel_.descriptor(), F_SETFL, O_ASYNC);
    if (channel_.ready()) fail(Fault::unreachable, "plumbrun has ended");
  }
  // A forked child may keep the socket open.
  ~Lifeline() { fcntl(channel_.descriptor(), F_SETFL, 0); }

 private:
  ControlChannel channel_;
};

struct ControlAnswer {
  std::string verb;
  ControlMessage rest;
};

ControlAnswer ask_launcher(ControlChannel& channel, const ControlMessage& request) {
  channel.send(request);
  std::optional<ControlMessage> answer = channel.receive();
  if (!answer) fail(Fault::unreachable, "plumbrun has ended");
  std::string verb = answer->word();
  if (verb == "error") fail(Fault::unavailable, "{}", answer->word());
  return {std::move(verb), std::move(*answer)};
}

class LocalBootstrap : public Bootstrap {
 public:
  LocalBootstrap(const std::string& address, ControlChannel channel, int rank,
                 ControlMessage& welcome)
      : address_(address), channel_(std::move(channel)), lifeline_(address) {
    const auto id = static_cast<uint32_t>(welcome.number());
    const std::vector<int> nodes(welcome.number(), 0);
    identity_.rank = rank;
    identity_.application = static_cast<int>(welcome.number());
    identity_.universe_size = static_cast<int>(welcome.number());
    identity_.oversubscribed = welcome.number() != 0;
    identity_.launcher = channel_.trusted_peer().value_or(0);
    identity_.parent_port = welcome.word();
    identity_.launcher_name = "plumbrun";
    identity_.job = make_ref<Job>(id, nodes);
  }

  // A rank counts as active from the moment it joins, so that one which fails to start ends the
  // job instead of leaving the others waiting.
  ~LocalBootstrap() override {
    if (!activity_told_ && std::uncaught_exceptions() == 0) LocalBootstrap::set_active(false);
  }

  const Identity& identity() const override { return identity_; }

  bool await_job() override {
    return ask_launcher(channel_, ControlMessage("await")).verb == "yes";
  }

  SharedMapping map_node_arena(size_t bytes) override {
    return SharedMapping(
        ask_launcher(channel_, ControlMessage("arena").add(static_cast<int64_t>(bytes)))
            .rest.take_memory());
  }

  void spawn(const std::vector<SpawnCommand>& commands, const std::string& parent_port) override {
    char folder[PATH_MAX];
    if (!getcwd(folder, sizeof folder)) fail_with_errno("cannot read the working directory");
    ControlMessage request("spawn");
    request.add(parent_port).add(folder);
    for (const SpawnCommand& command : commands)
      request.add(command.processes)
          .add(command.directory)
          .add(command.arguments)
          .add(command.environment);
    ask(request);
  }

  bool publish_name(const std::string& service, const std::string& port) override {
    return ask(ControlMessage("publish").add(service).add(port)).verb == "yes";
  }
  bool unpublish_name(const std::string& service) override {
    return ask(ControlMessage("unpublish").add(service)).verb == "yes";
  }
  bool lookup_name(const std::string& service, std::string& port) override {
    ControlAnswer answer = ask(ControlMessage("lookup").add(service));
    if (answer.verb == "yes") port = answer.rest.word();
    return answer.verb == "yes";
  }

  void set_active(bool active) override {
    activity_told_ = true;
    channel_.send(ControlMessage("active").add(active ? 1 : 0));
  }
  bool set_job_status(int status) override {
    return channel_.send(ControlMessage("status").add(status));
  }
  [[noreturn]] void abort(int status) override { exit_with("abort", status); }
  void abort_after_report() override { exit_with("reported", 1); }

 private:
  [[noreturn]] void exit_with(const char* verb, int status) {
    std::fflush(nullptr);
    channel_.send(ControlMessage(verb).add(status));
    _exit(status);
  }

  // A channel for each request, so that threads need not take turns.
  ControlAnswer ask(const ControlMessage& request) const {
    ControlChannel channel = ControlChannel::connect(address_);
    return ask_launcher(channel, request);
  }

  std::string address_;
  ControlChannel channel_;
  Lifeline lifeline_;
  Identity identity_;
  bool activity_told_ = false;
};

}  // namespace

std::unique_ptr<Bootstrap> open_local_bootstrap(const std::string& address, int job, int rank) {
  ControlChannel channel = ControlChannel::connect(address);
  ControlAnswer answer =
      ask_launcher(channel, ControlMessage("join").add(control_version).add(job).add(rank));
  if (answer.verb == "taken") return nullptr;
  return std::make_unique<LocalBootstrap>(address, std::move(channel), rank, answer.rest);
}

}  // namespace plumb
