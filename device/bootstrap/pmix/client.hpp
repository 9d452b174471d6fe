#pragma once

#include <pmix.h>

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "device/core/error.hpp"

namespace plumb {

// Throws unless `status` is success.
void check_pmix(pmix_status_t status, std::string_view action, Fault fault = Fault::unavailable);

// Attributes for one PMIx call.
class PmixAttributes {
 public:
  PmixAttributes& text(const char* key, const std::string& value);
  PmixAttributes& flag(const char* key);
  PmixAttributes& range(pmix_data_range_t range);

  pmix_info_t* data() { return entries_.data(); }
  size_t size() const { return entries_.size(); }

 private:
  pmix_value_t& add(const char* key, pmix_data_type_t type);
  std::vector<pmix_info_t> entries_;
  std::deque<std::string> texts_;
};

// This process's session with its PMIx server. Until it leaves, the process ends if the server
// does.
class PmixClient {
 public:
  PmixClient();
  PmixClient(const PmixClient&) = delete;
  PmixClient& operator=(const PmixClient&) = delete;

  int rank() const { return static_cast<int>(self_.rank); }
  std::string_view job_name() const { return self_.nspace; }

  // A value about one rank, or with PMIX_RANK_WILDCARD about the job. Launchers differ in the width
  // of their integers, so any width will do.
  std::optional<int64_t> integer(pmix_rank_t rank, const char* key) const;
  std::optional<std::string> bytes(pmix_rank_t rank, const char* key) const;

  void put(const std::string& key, std::string_view value) const;
  // Waits for the whole job; all that was put is then visible. With `collect` it is copied to every
  // node at once, and otherwise fetched by whoever asks.
  void fence(bool collect) const;
  // Tells the launcher that this process ends in good order. Collective over the job.
  void leave() const noexcept;

 private:
  pmix_proc_t self_{};
};

}  // namespace plumb
