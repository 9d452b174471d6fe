#pragma once

#include <atomic>

#include "device/bootstrap/exchange.hpp"
#include "device/bootstrap/pmix/client.hpp"

// This folder is the module plumb_pmix.so: the bootstrap under launchers that offer PMIx.
namespace plumb {

class PmixBootstrap final : public ExchangeBootstrap {
 public:
  // Collective over the job.
  explicit PmixBootstrap(const Settings& settings);
  ~PmixBootstrap() override;

  void publish(std::string_view key, std::string_view value) override;
  void fence() override { client_.fence(collects_); }
  void barrier() override { client_.fence(false); }
  std::string lookup(int rank, std::string_view key) override;

  void spawn(const std::vector<SpawnCommand>& commands, const std::string& parent_port) override;
  bool publish_name(const std::string& service, const std::string& port) override;
  bool unpublish_name(const std::string& service) override;
  bool lookup_name(const std::string& service, std::string& port) override;

  void set_active(bool active) override { active_ = active; }
  void note_silent_host() override { host_is_silent_ = true; }
  [[noreturn]] void abort(int status) override;

 private:
  std::vector<int> find_nodes(int size);
  bool is_under_slurm() const { return client_.job_name().starts_with("slurm.pmix."); }
  void refuse_under_slurm(std::string_view service) const;

  PmixClient client_;
  // What the ranks publish while they meet grows only with the nodes. Their addresses grow with the
  // ranks, few of which any one rank needs, so a large job fetches those on first use.
  bool collects_ = true;
  bool active_ = false;
  std::atomic<bool> host_is_silent_{false};
};

}  // namespace plumb
