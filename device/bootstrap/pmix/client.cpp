#include "device/bootstrap/pmix/client.hpp"

#include <atomic>
#include <memory>

#include "device/bootstrap/orphan.hpp"
#include "device/core/error.hpp"

namespace plumb {
namespace {

struct ReleaseValue {
  void operator()(pmix_value_t* value) const { PMIX_VALUE_RELEASE(value); }
};
using OwnedValue = std::unique_ptr<pmix_value_t, ReleaseValue>;

OwnedValue get_value(pmix_proc_t process, pmix_rank_t rank, const char* key) {
  process.rank = rank;
  pmix_value_t* value = nullptr;
  if (PMIx_Get(&process, key, nullptr, 0, &value) != PMIX_SUCCESS) return nullptr;
  return OwnedValue(value);
}

// PMIx has one session for a process, and gives its handlers no argument. -1 outside the session.
std::atomic<int> rank_with_server{-1};

void on_lost_server(size_t, pmix_status_t, const pmix_proc_t*, pmix_info_t*, size_t, pmix_info_t*,
                    size_t, pmix_event_notification_cbfunc_fn_t done, void* token) {
  if (const int rank = rank_with_server; rank >= 0) end_orphaned_rank(rank);
  if (done) done(PMIX_EVENT_ACTION_COMPLETE, nullptr, 0, nullptr, nullptr, token);
}

}  // namespace

void check_pmix(pmix_status_t status, std::string_view action, Fault fault) {
  if (status != PMIX_SUCCESS && status != PMIX_OPERATION_SUCCEEDED)
    fail(fault, "{}: PMIx says {}", action, PMIx_Error_string(status));
}

pmix_value_t& PmixAttributes::add(const char* key, pmix_data_type_t type) {
  pmix_info_t& entry = entries_.emplace_back();
  std::string_view(key).copy(entry.key, PMIX_MAX_KEYLEN);
  entry.value.type = type;
  return entry.value;
}

PmixAttributes& PmixAttributes::text(const char* key, const std::string& value) {
  add(key, PMIX_STRING).data.string = texts_.emplace_back(value).data();
  return *this;
}

PmixAttributes& PmixAttributes::flag(const char* key) {
  add(key, PMIX_BOOL).data.flag = true;
  return *this;
}

PmixAttributes& PmixAttributes::range(pmix_data_range_t range) {
  add(PMIX_RANGE, PMIX_DATA_RANGE).data.range = range;
  return *this;
}

PmixClient::PmixClient() {
  check_pmix(PMIx_Init(&self_, nullptr, 0),
             "PMIX_NAMESPACE is set, but the launcher's PMIx server does not answer");
  rank_with_server = rank();
  // Versions before 4 have only the second name.
#ifdef PMIX_ERR_LOST_CONNECTION
  pmix_status_t loss = PMIX_ERR_LOST_CONNECTION;
#else
  pmix_status_t loss = PMIX_ERR_LOST_CONNECTION_TO_SERVER;
#endif
  // With no callback this waits, and returns the handler's number.
  const pmix_status_t handler =
      PMIx_Register_event_handler(&loss, 1, nullptr, 0, on_lost_server, nullptr, nullptr);
  check_pmix(std::min(handler, PMIX_SUCCESS), "cannot watch the launcher");
}

std::optional<int64_t> PmixClient::integer(pmix_rank_t rank, const char* key) const {
  const OwnedValue value = get_value(self_, rank, key);
  switch (value ? value->type : PMIX_UNDEF) {
    case PMIX_UINT16: return value->data.uint16;
    case PMIX_INT:
    case PMIX_INT32: return value->data.int32;
    case PMIX_UINT:
    case PMIX_UINT32:
    case PMIX_PROC_RANK: return value->data.uint32;
    case PMIX_SIZE:
    case PMIX_INT64:
    case PMIX_UINT64: return value->data.int64;
    default: return std::nullopt;
  }
}

std::optional<std::string> PmixClient::bytes(pmix_rank_t rank, const char* key) const {
  const OwnedValue value = get_value(self_, rank, key);
  if (value && value->type == PMIX_STRING && value->data.string) return value->data.string;
  if (value && value->type == PMIX_BYTE_OBJECT)
    return std::string(value->data.bo.bytes, value->data.bo.size);
  return std::nullopt;
}

void PmixClient::put(const std::string& key, std::string_view value) const {
  pmix_value_t entry{};
  entry.type = PMIX_BYTE_OBJECT;
  entry.data.bo = {const_cast<char*>(value.data()), value.size()};
  check_pmix(PMIx_Put(PMIX_GLOBAL, key.c_str(), &entry), "cannot publish this rank's address");
}

void PmixClient::fence(bool collect) const {
  check_pmix(PMIx_Commit(), "cannot publish this rank's address");
  PmixAttributes manner;
  if (collect) manner.flag(PMIX_COLLECT_DATA);
  check_pmix(PMIx_Fence(nullptr, 0, manner.data(), manner.size()),
             "cannot exchange addresses with the other ranks", Fault::unreachable);
}

void PmixClient::leave() const noexcept {
  // Without the fence a launcher hangs now and then.
  PMIx_Fence(nullptr, 0, nullptr, 0);
  rank_with_server = -1;
  PMIx_Finalize(nullptr, 0);
}

}  // namespace plumb
