#pragma once

#include <atomic>

#include "device/bootstrap/bootstrap.hpp"
#include "device/bootstrap/memory_offer.hpp"
#include "device/bootstrap/pmix/client.hpp"

namespace plumb {

class PmixBootstrap final : public Bootstrap {
 public:
  // Collective over the job.
  explicit PmixBootstrap(const Settings& settings);
  ~PmixBootstrap() override;

  const Identity& identity() const override { return identity_; }
  SharedMapping map_node_arena(size_t bytes) override;

  void publish(std::string_view key, std::string_view value) override;
  void fence() override { client_.fence(); }
  std::string lookup(int rank, std::string_view key) override;
  std::string host_of(int rank) override;

  void spawn(const std::vector<SpawnCommand>& commands, const std::string& parent_port) override;
  bool publish_name(const std::string& service, const std::string& port) override;
  bool unpublish_name(const std::string& service) override;
  bool lookup_name(const std::string& service, std::string& port) override;

  void set_active(bool active) override { active_ = active; }
  void note_silent_host() override { host_is_silent_ = true; }
  [[noreturn]] void abort(int status) override;

 private:
  std::vector<int> meet_neighbours(int size);
  std::vector<int> find_nodes(int size);
  void refuse_under_slurm(std::string_view service) const;

  PmixClient client_;
  Identity identity_;
  // On the first rank of a node, until the others have their arena.
  std::optional<MemoryOffer> arena_offer_;
  bool active_ = false;
  std::atomic<bool> host_is_silent_{false};
};

}  // namespace plumb
