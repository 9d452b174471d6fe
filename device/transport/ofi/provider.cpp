#include "device/transport/ofi/provider.hpp"

#include <rdma/fi_errno.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <set>

#include "device/core/error.hpp"
#include "device/core/text.hpp"
#include "device/transport/ofi/frame.hpp"

namespace plumb::ofi {
namespace {

constexpr uint32_t api_version = FI_VERSION(1, 11);

Info checked(fi_info* info) {
  if (!info) throw std::bad_alloc();
  return Info(info);
}

// Null if nothing matches.
Info query(const fi_info* hints) {
  fi_info* list = nullptr;
  return Info(fi_getinfo(api_version, nullptr, nullptr, 0, hints, &list) == 0 ? list : nullptr);
}

// Offers every mode that verbs, efa, cxi or opx may ask for. The answer says which are wanted.
Info needs(const std::string& provider, const std::string& domain) {
  Info hints = checked(fi_allocinfo());
  hints->caps = FI_MSG | FI_SEND | FI_RECV | FI_RMA | FI_READ | FI_REMOTE_READ;
  // A domain that the user names is taken to reach the other ranks.
  if (domain.empty()) hints->caps |= FI_REMOTE_COMM;
  hints->mode = FI_CONTEXT | FI_CONTEXT2;
  hints->ep_attr->type = FI_EP_RDM;
  hints->domain_attr->threading = FI_THREAD_DOMAIN;
  hints->domain_attr->resource_mgmt = FI_RM_ENABLED;
  hints->domain_attr->mr_mode =
      FI_MR_LOCAL | FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY | FI_MR_ENDPOINT;
  if (!provider.empty()) hints->fabric_attr->prov_name = strdup(provider.c_str());
  return hints;
}

std::string_view text_of(const char* text) { return text ? text : ""; }

// Lower is better. Among equals, libfabric's own order stands.
int rank_of(const fi_info& info) {
  const std::string_view name = text_of(info.fabric_attr->prov_name);
  // Fabrics come before all of these. `net` follows `tcp` because it leaks with each connection.
  constexpr std::string_view over_ip[] = {"tcp",         "tcp;ofi_rxm", "net",
                                          "net;ofi_rxm", "sockets",     "udp;ofi_rxd"};
  const auto* found = std::find(std::begin(over_ip), std::end(over_ip), name);
  const int place = found == std::end(over_ip) ? 0 : static_cast<int>(found - over_ip) + 1;
  return text_of(info.domain_attr->name) == "lo" ? place + 100 : place;
}

std::string list_providers(const Info& list) {
  std::map<std::string_view, std::set<std::string_view>> domains;
  for (const fi_info* info = list.get(); info; info = info->next)
    domains[text_of(info->fabric_attr->prov_name)].insert(text_of(info->domain_attr->name));
  std::string text;
  for (const auto& [provider, names] : domains) {
    text += fmt::format("{}{} on", text.empty() ? "" : ", ", provider);
    for (const std::string_view name : names) text += fmt::format(" {}", name);
  }
  return text.empty() ? "none" : text;
}

[[noreturn]] void refuse(const std::string& provider, const std::string& domain) {
  std::string asked;
  for (const auto& [name, value] :
       {std::pair{"PLUMB_OFI_PROVIDER", provider.c_str()},
        std::pair{"PLUMB_OFI_DOMAIN", domain.c_str()},
        std::pair<const char*, const char*>{"FI_PROVIDER", getenv("FI_PROVIDER")}})
    if (value && *value) asked += fmt::format(" {}={}", name, printable(value));
  fail(Fault::setting,
       "no usable libfabric provider{}{}: Plumb needs reliable datagrams with RMA between nodes. "
       "Providers that have them: {}. All that were found: {}",
       asked.empty() ? "" : " with", asked, list_providers(query(needs("", domain).get())),
       list_providers(query(nullptr)));
}

}  // namespace

Info choose_provider(const Settings& settings) {
  const std::string& provider = settings.text("PLUMB_OFI_PROVIDER");
  const std::string& domain = settings.text("PLUMB_OFI_DOMAIN");
  const Info list = query(needs(provider, domain).get());
  const fi_info* best = nullptr;
  for (const fi_info* info = list.get(); info; info = info->next) {
    if (!domain.empty() && domain != text_of(info->domain_attr->name)) continue;
    if (info->ep_attr->max_msg_size < largest_frame) continue;
    if (!best || rank_of(*info) < rank_of(*best)) best = info;
  }
  if (!best) refuse(provider, domain);
  return checked(fi_dupinfo(best));
}

}  // namespace plumb::ofi
