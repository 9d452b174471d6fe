#include "device/bootstrap/bootstrap.hpp"

#include <cstdio>

#include "device/core/error.hpp"

namespace plumb {
namespace {

[[noreturn]] void refuse(std::string_view service) {
  fail(Fault::unavailable, "this job's launcher offers no {}", service);
}

}  // namespace

SharedMapping Bootstrap::map_node_arena(size_t bytes) {
  return SharedMapping(create_shared_memory("plumb-arena", bytes));
}

void Bootstrap::publish(std::string_view, std::string_view) { refuse("address exchange"); }
void Bootstrap::fence() { refuse("address exchange"); }
std::string Bootstrap::lookup(int, std::string_view) { refuse("address exchange"); }

std::string Bootstrap::host_of(int) { return name_of_this_host(); }

std::string name_of_this_host() {
  char name[256] = {};
  gethostname(name, sizeof name - 1);
  return name;
}

void Bootstrap::spawn(const std::vector<SpawnCommand>&, const std::string&) {
  refuse("way to start processes");
}
bool Bootstrap::publish_name(const std::string&, const std::string&) { refuse("name service"); }
bool Bootstrap::unpublish_name(const std::string&) { refuse("name service"); }
bool Bootstrap::lookup_name(const std::string&, std::string&) { refuse("name service"); }

void Bootstrap::abort(int status) {
  std::fflush(nullptr);
  _exit(status);
}

}  // namespace plumb
