#include "device/transport/ofi/provider.hpp"

#include <fmt/format.h>
#include <rdma/fi_errno.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <set>

#include "device/core/error.hpp"
#include "device/core/text.hpp"
#include "device/transport/ofi/surroundings.hpp"

namespace plumb::ofi {
namespace {

// Below 1.18, efa leaves RDMA off on its first two generations. A later one changes other defaults.
uint32_t api_version() { return std::min<uint32_t>(fi_version(), FI_VERSION(1, 18)); }

Info checked(fi_info* info) {
  if (!info) throw std::bad_alloc();
  return Info(info);
}

// Null if nothing matches.
Info query(const fi_info* hints) {
  fi_info* list = nullptr;
  return Info(fi_getinfo(api_version(), nullptr, nullptr, 0, hints, &list) == 0 ? list : nullptr);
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

std::string text_of(const char* text) { return text ? text : ""; }

Offer offer_in(const fi_info& info) {
  Offer offer{text_of(info.fabric_attr->prov_name), text_of(info.fabric_attr->name),
              text_of(info.domain_attr->name), info.ep_attr->max_msg_size};
  if (info.addr_format == FI_SOCKADDR || info.addr_format == FI_SOCKADDR_IN ||
      info.addr_format == FI_SOCKADDR_IN6)
    offer.address = address_in(static_cast<const sockaddr*>(info.src_addr));
  if (!info.nic) return offer;
  if (info.nic->device_attr) offer.device = text_of(info.nic->device_attr->name);
  if (const fi_bus_attr* bus = info.nic->bus_attr; bus && bus->bus_type == FI_BUS_PCI)
    offer.pci =
        fmt::format("{:04x}:{:02x}:{:02x}.{:x}", bus->attr.pci.domain_id, bus->attr.pci.bus_id,
                    bus->attr.pci.device_id, bus->attr.pci.function_id);
  offer.is_down = info.nic->link_attr && info.nic->link_attr->state == FI_LINK_DOWN;
  return offer;
}

std::vector<Offer> offers_in(const Info& list) {
  std::vector<Offer> offers;
  for (const fi_info* info = list.get(); info; info = info->next) offers.push_back(offer_in(*info));
  return offers;
}

std::vector<Offer> usable_offers(const std::string& domain) {
  std::vector<Offer> offers = offers_in(query(needs("", domain).get()));
  std::erase_if(offers, [](const Offer& offer) { return !is_usable(offer); });
  return offers;
}

std::string list_providers(const std::vector<Offer>& offers, std::string_view separator = ", ") {
  std::map<std::string_view, std::set<std::string_view>> domains;
  for (const Offer& offer : offers) domains[offer.provider].insert(offer.domain);
  std::string text;
  for (const auto& [provider, names] : domains)
    text += fmt::format("{}{} on {}", text.empty() ? "" : separator, provider,
                        printable(fmt::format("{}", fmt::join(names, " "))));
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
       asked.empty() ? "" : " with", asked, list_providers(usable_offers(domain)),
       list_providers(offers_in(query(nullptr))));
}

}  // namespace

Info choose_provider(const Settings& settings, const Surroundings& surroundings) {
  const std::string& provider = settings.text("PLUMB_OFI_PROVIDER");
  const std::string& domain = settings.text("PLUMB_OFI_DOMAIN");
  const Info list = query(needs(provider, domain).get());
  const std::optional<size_t> chosen = choose_offer(offers_in(list), domain, surroundings);
  if (!chosen) refuse(provider, domain);
  const fi_info* info = list.get();
  for (size_t index = 0; index < *chosen; ++index) info = info->next;
  return checked(fi_dupinfo(info));
}

std::string describe_providers(const Settings& settings) {
  std::string first_choice;
  try {
    const Offer offer = offer_in(*choose_provider(settings, own_surroundings()));
    first_choice = fmt::format("{} on {}", offer.provider, printable(offer.domain));
  } catch (const Error& error) {
    first_choice = error.what();
  }
  return fmt::format("Providers and devices of libfabric {}.{}:\n  {}\nFirst choice: {}\n",
                     FI_MAJOR(fi_version()), FI_MINOR(fi_version()),
                     list_providers(usable_offers(""), "\n  "), first_choice);
}

}  // namespace plumb::ofi
