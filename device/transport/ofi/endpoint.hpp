#pragma once

#include <rdma/fi_endpoint.h>

#include <random>
#include <span>

#include "device/core/ledger.hpp"
#include "device/transport/ofi/provider.hpp"
#include "device/transport/transport.hpp"

namespace plumb::ofi {

struct Close {
  template <class Object>
  void operator()(Object* object) const {
    fi_close(&object->fid);
  }
};
template <class Object>
using Opened = std::unique_ptr<Object, Close>;

// Registered memory.
class Region {
 public:
  Region(Ledger& ledger, Opened<fid_mr> handle, uint64_t address)
      : handle_(std::move(handle)), address_(address), entry_(ledger) {}
  void* descriptor() const { return fi_mr_desc(handle_.get()); }
  RemoteBuffer remote() const { return {address_, fi_mr_key(handle_.get())}; }

 private:
  Opened<fid_mr> handle_;
  uint64_t address_;
  LedgerEntry<Resource::memory_region> entry_;
};

// Something posted to the endpoint. The provider may use `context` until it completes.
struct Operation {
  enum Kind { send, receive, read };
  fi_context2 context{};
  Kind kind = send;
};

struct Completion {
  Operation* operation;  // null if an injected message failed
  size_t bytes;
  int error;  // an FI_E* number, or 0
};

// One reliable-datagram endpoint, with all that it stands on. It obeys the modes that its provider
// asks for. Calls must not overlap.
class Endpoint {
 public:
  static constexpr size_t batch = 16;

  Endpoint(const Settings& settings, Ledger& ledger, int job_size,
           const Surroundings& surroundings = {});

  std::string_view provider() const { return info_->fabric_attr->prov_name; }
  std::string_view domain() const { return info_->domain_attr->name; }
  size_t largest_injected() const { return info_->tx_attr->inject_size; }
  size_t largest_read() const { return info_->ep_attr->max_msg_size; }
  std::string address() const;
  fi_addr_t add_peer(std::string_view address);

  // Whether the buffers of sends, receives and reads must be registered.
  bool wants_local_regions() const { return (modes_ & FI_MR_LOCAL) != 0; }
  // Null if the provider refuses. `access` is FI_SEND, FI_REMOTE_READ and their like.
  std::unique_ptr<Region> register_memory(const void* data, size_t bytes, uint64_t access);

  // Each returns 0, -FI_EAGAIN or another negative error. `region` may be null unless wanted.
  ssize_t inject(fi_addr_t to, std::span<const std::byte> data);
  ssize_t send(fi_addr_t to, std::span<const std::byte> data, const Region* region,
               Operation& operation);
  ssize_t receive(std::span<std::byte> into, const Region* region, Operation& operation);
  ssize_t read(fi_addr_t peer, RemoteBuffer from, std::span<std::byte> into, const Region* region,
               Operation& operation);

  // Drives the provider, and returns how many operations have ended.
  size_t poll(std::span<Completion, batch> completions);

  // Ends all operations, so that their memory may go.
  void stop() noexcept;

 private:
  bool bind_region(fid_mr& region);

  Info info_;
  bool forced_;
  int modes_;
  std::mt19937_64 keys_;
  Opened<fid_fabric> fabric_;
  Opened<fid_domain> domain_;
  Opened<fid_av> addresses_;
  Opened<fid_cq> queue_;
  Opened<fid_ep> endpoint_;
  LedgerEntry<Resource::endpoint> entry_;
};

}  // namespace plumb::ofi
