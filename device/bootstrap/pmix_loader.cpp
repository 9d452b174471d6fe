#include "device/bootstrap/pmix_loader.hpp"

#include "device/bootstrap/optional_module.hpp"

namespace plumb {
namespace {

// Keeps the module loaded for as long as its bootstrap lives.
class LoadedPmix final : public Bootstrap {
 public:
  explicit LoadedPmix(const Settings& settings)
      : module_(
            require_module("plumb_pmix.so", "a PMIx launcher started this job", "libpmix-dev")) {
    call_module([&] { module_.function<OpenPmix>("plumb_open_pmix")(settings, inner_); });
    // The job is made again on this side, since its owners may outlive the module's code.
    identity_ = inner_->identity();
    const Job& job = *inner_->identity().job;
    std::vector<int> nodes(job.size());
    for (int rank = 0; rank < job.size(); ++rank) nodes[rank] = job.node_of(rank);
    identity_.job = make_ref<Job>(job.id(), std::move(nodes));
  }

  const Identity& identity() const override { return identity_; }
  SharedMapping map_node_arena(size_t bytes) override {
    return call_module([&] { return inner_->map_node_arena(bytes); });
  }
  void publish(std::string_view key, std::string_view value) override {
    call_module([&] { inner_->publish(key, value); });
  }
  void fence() override {
    call_module([&] { inner_->fence(); });
  }
  std::string lookup(int rank, std::string_view key) override {
    return call_module([&] { return inner_->lookup(rank, key); });
  }
  std::string host_of(int rank) override { return inner_->host_of(rank); }
  void spawn(const std::vector<SpawnCommand>& commands, const std::string& port) override {
    call_module([&] { inner_->spawn(commands, port); });
  }
  bool publish_name(const std::string& service, const std::string& port) override {
    return call_module([&] { return inner_->publish_name(service, port); });
  }
  bool unpublish_name(const std::string& service) override {
    return call_module([&] { return inner_->unpublish_name(service); });
  }
  bool lookup_name(const std::string& service, std::string& port) override {
    return call_module([&] { return inner_->lookup_name(service, port); });
  }
  void set_active(bool active) override { inner_->set_active(active); }
  [[noreturn]] void abort(int status) override {
    inner_->abort(status);
    _exit(status);
  }

 private:
  Module module_;
  std::unique_ptr<Bootstrap> inner_;
  Identity identity_;
};

}  // namespace

std::unique_ptr<Bootstrap> open_pmix_bootstrap(const Settings& settings) {
  return std::make_unique<LoadedPmix>(settings);
}

}  // namespace plumb
