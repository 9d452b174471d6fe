// Uses the bootstrap and the topology directly, in the way that its first argument names.
#include <fmt/core.h>

#include <cstdlib>

#include "device/bootstrap/bootstrap.hpp"
#include "device/core/error.hpp"
#include "device/geometry/device.hpp"
#include "device/platform/topology.hpp"

namespace {

using namespace plumb;
using Words = std::vector<std::string>;

void print_identity(const Identity& identity) {
  fmt::print("rank={} size={} application={} port={} job={}\n", identity.rank, identity.job->size(),
             identity.application, identity.parent_port, identity.job->id());
}

void print_placement(const Settings& settings, Bootstrap& bootstrap) {
  Lock lock;
  Ledger ledger;
  Device device(settings, bootstrap, lock, ledger);
  device.open_transports();
  OwnedGeometry world;
  OwnedGeometry self;
  device.progress().run(device.start(world, self));
  const AlgorithmTable& table = *world->algorithms();
  fmt::print("shared={} domains={}\n", table.conditions().shared_cores, table.shape().domains);
  device.progress().run(device.quiesce());
  world.reset();
  self.reset();
  device.progress().run(device.stop());
  device.close();
}

// COUNT FOLDER PROGRAM ARGUMENT...
void spawn(Bootstrap& bootstrap, const Words& words) {
  try {
    bootstrap.spawn(
        {{Words(words.begin() + 3, words.end()), std::stoi(words[1]), words[2], {"A=b"}}},
        "the-port");
    fmt::print("spawned\n");
  } catch (const Error& error) {
    fmt::print("refused: {}\n", error.what());
  }
}

void use_names(Bootstrap& bootstrap) {
  std::string port;
  for (const bool answer : {bootstrap.lookup_name("a", port), bootstrap.publish_name("a", "first"),
                            bootstrap.publish_name("a", "second"), bootstrap.lookup_name("a", port),
                            bootstrap.unpublish_name("a"), bootstrap.unpublish_name("a")})
    fmt::print("{} ", answer);
  fmt::print("{}\n", port);
}

void print_enclosing() {
  const Topology topology;
  for (const HardwareLevel level : {HardwareLevel::core, HardwareLevel::package})
    fmt::print("{} ", topology.enclosing(level).value_or(-1));
  fmt::print("\n");
}

void probe(const Words& words) {
  const Settings settings = Settings::from_environment();
  const std::unique_ptr<Bootstrap> bootstrap = open_bootstrap(settings);
  const std::string& way = words.at(0);
  if (way == "identity") print_identity(bootstrap->identity());
  if (way == "placement") print_placement(settings, *bootstrap);
  if (way == "spawn") spawn(*bootstrap, words);
  if (way == "names") use_names(*bootstrap);
  if (way == "enclosing") print_enclosing();
  if (way == "status") bootstrap->set_job_status(std::stoi(words.at(1)));
  if (way == "abort") bootstrap->abort(std::stoi(words.at(1)));
  if (way == "run" && std::system(words.at(1).c_str()) != 0) fail(Fault::system, "it failed");
  if (way == "idle") {
    fmt::print("idle\n");
    std::fflush(stdout);
    sleep(300);
  }
  if (way == "hold") {
    const SharedMapping arena = bootstrap->map_node_arena(4096);
    fmt::print("{} {}\n", getpid(), std::getenv("PLUMB_CONTROL"));
    std::fflush(stdout);
    sleep(300);
  }
}

}  // namespace

int main(int count, char** words) {
  try {
    probe({words + 1, words + count});
  } catch (const Error& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
  }
}
