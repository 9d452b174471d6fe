#include "device/transport/ofi/endpoint.hpp"

#include <rdma/fi_cm.h>
#include <rdma/fi_rma.h>

#include "device/core/error.hpp"

namespace plumb::ofi {
namespace {

void check(ssize_t result, const fi_info& info, const char* call) {
  if (result < 0)
    fail(Fault::system,
         "{} failed on libfabric provider {}, device {}: {}; PLUMB_OFI_PROVIDER and "
         "PLUMB_OFI_DOMAIN choose others",
         call, info.fabric_attr->prov_name, info.domain_attr->name,
         fi_strerror(static_cast<int>(-result)));
}

template <class Object, class Open>
Opened<Object> open_object(const fi_info& info, const char* call, Open open) {
  Object* object = nullptr;
  check(open(&object), info, call);
  return Opened<Object>(object);
}

void* descriptor_of(const Region* region) { return region ? region->descriptor() : nullptr; }

}  // namespace

Endpoint::Endpoint(const Settings& settings, Ledger& ledger, int job_size,
                   const Surroundings& surroundings)
    : info_(choose_provider(settings, surroundings)),
      forced_(settings.flag("PLUMB_OFI_FORCE_MODES")),
      keys_(std::random_device("/dev/urandom")()),
      entry_(ledger) {
  fi_info& info = *info_;
  modes_ = info.domain_attr->mr_mode;
  if (forced_ && modes_ == 0) {
    // The old name for the last three modes is how a provider is told to use them unasked.
    info.domain_attr->mr_mode = FI_MR_BASIC;
    modes_ = FI_MR_LOCAL | FI_MR_ENDPOINT | FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY;
  }

  fabric_ = open_object<fid_fabric>(
      info, "fi_fabric", [&](auto out) { return fi_fabric(info.fabric_attr, out, nullptr); });
  domain_ = open_object<fid_domain>(
      info, "fi_domain", [&](auto out) { return fi_domain(fabric_.get(), &info, out, nullptr); });
  fi_av_attr table{};
  table.type = info.domain_attr->av_type;
  table.count = std::min(job_size, 1024);  // a hint: peers are added on first use
  addresses_ = open_object<fid_av>(info, "fi_av_open", [&](auto out) {
    return fi_av_open(domain_.get(), &table, out, nullptr);
  });
  fi_cq_attr queue{};
  queue.format = FI_CQ_FORMAT_MSG;
  queue.wait_obj = FI_WAIT_NONE;
  queue_ = open_object<fid_cq>(info, "fi_cq_open", [&](auto out) {
    return fi_cq_open(domain_.get(), &queue, out, nullptr);
  });
  endpoint_ = open_object<fid_ep>(info, "fi_endpoint", [&](auto out) {
    return fi_endpoint(domain_.get(), &info, out, nullptr);
  });
  check(fi_ep_bind(endpoint_.get(), &addresses_->fid, 0), info, "fi_ep_bind");
  check(fi_ep_bind(endpoint_.get(), &queue_->fid, FI_TRANSMIT | FI_RECV), info, "fi_ep_bind");
  check(fi_enable(endpoint_.get()), info, "fi_enable");
}

std::string Endpoint::address() const {
  std::string name(256, '\0');
  size_t length = name.size();
  check(fi_getname(&endpoint_->fid, name.data(), &length), *info_, "fi_getname");
  name.resize(length);
  return name;
}

fi_addr_t Endpoint::add_peer(std::string_view address) {
  fi_addr_t peer = FI_ADDR_NOTAVAIL;
  const int added = fi_av_insert(addresses_.get(), address.data(), 1, &peer, 0, nullptr);
  check(added == 0 ? -FI_EADDRNOTAVAIL : added, *info_, "fi_av_insert");
  return peer;
}

std::unique_ptr<Region> Endpoint::register_memory(const void* data, size_t bytes, uint64_t access) {
  const size_t key_bytes = info_->domain_attr->mr_key_size;
  const uint64_t mask =
      key_bytes == 0 || key_bytes >= 8 ? INT64_MAX : (uint64_t{1} << 8 * key_bytes) - 1;
  fid_mr* opened = nullptr;
  int result = -FI_ENOKEY;
  // Random keys, so that a stale one opens nothing. Short ones may collide.
  for (int attempt = 0; attempt < 8 && result == -FI_ENOKEY; ++attempt)
    result = fi_mr_reg(domain_.get(), data, bytes, access, 0,
                       modes_ & FI_MR_PROV_KEY ? 0 : keys_() & mask, 0, &opened, nullptr);
  if (result != 0) return nullptr;
  Opened<fid_mr> handle(opened);
  if ((modes_ & FI_MR_ENDPOINT) && !bind_region(*handle)) return nullptr;
  return std::make_unique<Region>(entry_.ledger(), std::move(handle),
                                  modes_ & FI_MR_VIRT_ADDR ? reinterpret_cast<uint64_t>(data) : 0);
}

bool Endpoint::bind_region(fid_mr& region) {
  // A provider that did not ask for the mode may lack the calls.
  const auto done = [&](int result) { return result == 0 || (forced_ && result == -FI_ENOSYS); };
  return done(fi_mr_bind(&region, &endpoint_->fid, 0)) && done(fi_mr_enable(&region));
}

ssize_t Endpoint::inject(fi_addr_t to, std::span<const std::byte> data) {
  return fi_inject(endpoint_.get(), data.data(), data.size(), to);
}

ssize_t Endpoint::send(fi_addr_t to, std::span<const std::byte> data, const Region* region,
                       Operation& operation) {
  return fi_send(endpoint_.get(), data.data(), data.size(), descriptor_of(region), to, &operation);
}

ssize_t Endpoint::receive(std::span<std::byte> into, const Region* region, Operation& operation) {
  return fi_recv(endpoint_.get(), into.data(), into.size(), descriptor_of(region), FI_ADDR_UNSPEC,
                 &operation);
}

ssize_t Endpoint::read(fi_addr_t peer, RemoteBuffer from, std::span<std::byte> into,
                       const Region* region, Operation& operation) {
  return fi_read(endpoint_.get(), into.data(), into.size(), descriptor_of(region), peer,
                 from.address, from.key, &operation);
}

size_t Endpoint::poll(std::span<Completion, batch> completions) {
  fi_cq_msg_entry entries[batch];
  const ssize_t count = fi_cq_read(queue_.get(), entries, batch);
  if (count == -FI_EAGAIN) return 0;
  if (count == -FI_EAVAIL) {
    fi_cq_err_entry entry{};
    if (fi_cq_readerr(queue_.get(), &entry, 0) != 1) return 0;
    completions[0] = {static_cast<Operation*>(entry.op_context), 0,
                      entry.err != 0 ? std::abs(entry.err) : FI_EOTHER};
    return 1;
  }
  check(count, *info_, "fi_cq_read");
  for (ssize_t index = 0; index < count; ++index)
    completions[index] = {static_cast<Operation*>(entries[index].op_context), entries[index].len,
                          0};
  return count;
}

void Endpoint::stop() noexcept {
  // A provider that wants bound regions closed first refuses; the destructor then tries again.
  fid_ep* endpoint = endpoint_.release();
  if (endpoint && fi_close(&endpoint->fid) == -FI_EBUSY) endpoint_.reset(endpoint);
}

}  // namespace plumb::ofi
