// Leaks what the suppression file must not hide, from as close to its frames as Plumb comes.
#include "device/transport/ofi/endpoint.hpp"

int main() {
  using namespace plumb;
  const Settings settings =
      Settings().set("PLUMB_OFI_DOMAIN", "lo").set("PLUMB_OFI_PROVIDER", "tcp");
  static Ledger ledger;
  // In static storage, so that the only trace of the open endpoint is in libfabric's own blocks.
  alignas(ofi::Endpoint) static std::byte storage[sizeof(ofi::Endpoint)];
  auto* endpoint = new (storage) ofi::Endpoint(settings, ledger, 1);
  return endpoint->register_memory(storage, 1, FI_REMOTE_READ).release() ? 0 : 1;
}
