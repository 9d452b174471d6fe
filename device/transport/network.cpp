#include "device/transport/network.hpp"

#include <cstdlib>

#include "device/bootstrap/optional_module.hpp"

namespace plumb {
namespace {

// Gives environment variables a value for a scope, unless the user has set them.
class DefaultVariables {
 public:
  DefaultVariables(std::initializer_list<std::pair<const char*, const char*>> variables) {
    for (const auto& [name, value] : variables) {
      if (std::getenv(name)) continue;
      setenv(name, value, 0);
      names_.push_back(name);
    }
  }
  DefaultVariables(const DefaultVariables&) = delete;
  DefaultVariables& operator=(const DefaultVariables&) = delete;
  ~DefaultVariables() {
    for (const char* name : names_) unsetenv(name);
  }

 private:
  std::vector<const char*> names_;
};

// Keeps the module loaded for as long as its transport lives.
class LoadedNetwork final : public Transport {
 public:
  LoadedNetwork(const Settings& settings, Bootstrap& bootstrap, const Directory& directory,
                Ledger& ledger)
      : module_(require_module("plumb_ofi.so", "this job spans several nodes", "libfabric-dev")) {
    auto* open = module_.function<OpenNetwork>("plumb_open_ofi");
    call_module([&] { open(settings, bootstrap, directory, ledger, inner_); });
  }

  bool reaches(ProcessId process) const override { return inner_->reaches(process); }
  std::unique_ptr<Link> connect(ProcessId process) override {
    return call_module([&] { return inner_->connect(process); });
  }
  bool poll(PacketSink& sink) override {
    return call_module([&] { return inner_->poll(sink); });
  }
  int64_t longest_sleep_nanoseconds() const override { return inner_->longest_sleep_nanoseconds(); }
  void shut_down(PacketSink& sink) override {
    call_module([&] { inner_->shut_down(sink); });
  }

 private:
  Module module_;
  std::unique_ptr<Transport> inner_;
};

}  // namespace

std::unique_ptr<Transport> open_network(const Settings& settings, Bootstrap& bootstrap,
                                        const Directory& directory, Ledger& ledger) {
  const DefaultVariables defaults{
      // Else a library that libfabric links takes over SIGSEGV and SIGINT as it loads.
      {"IPATH_NO_BACKTRACE", "1"},
      // A cached registration outlives its transfer, and may cover its neighbours.
      {"FI_MR_CACHE_MAX_COUNT", "0"},
      // With its own sizes rxm takes 74 MB.
      {"FI_OFI_RXM_BUFFER_SIZE", "2048"},
      {"FI_OFI_RXM_MSG_RX_SIZE", "128"},
      {"FI_OFI_RXM_RX_SIZE", "128"},
      {"FI_OFI_RXM_TX_SIZE", "128"},
      // Microseconds between looks for new connections, each of which needs several.
      {"FI_OFI_RXM_CM_PROGRESS_INTERVAL", "1000"},
  };
  return std::make_unique<LoadedNetwork>(settings, bootstrap, directory, ledger);
}

}  // namespace plumb
