#include "device/core/error.hpp"
#include "src/audit/record/entry.hpp"

namespace plumb::record {
namespace {

constexpr std::string_view op_names[] = {"max",    "min",    "sum",     "prod",  "land",
                                         "band",   "lor",    "bor",     "lxor",  "bxor",
                                         "maxloc", "minloc", "replace", "no op", "user op"};

void add_detail(std::string& details, std::string_view detail) {
  details.append(details.empty() ? "" : ", ").append(detail);
}

std::string details_of_call(const RecordedCall& call) {
  std::string details;
  if (rooted_collectives.has(call.collective)) details = fmt::format("root {}", call.root);
  if (reductions.has(call.collective))
    add_detail(details, fmt::format("{}{} of {} B", call.commutative ? "" : "ordered ",
                                    op_names[static_cast<size_t>(call.op)], call.element_bytes));
  if (call.neighbours != 0) add_detail(details, fmt::format("{} neighbours", call.neighbours));
  if (call.in_place) add_detail(details, "in place");
  if (!call.send_layout.empty() || !call.receive_layout.empty()) add_detail(details, "with gaps");
  return details;
}

std::string details_of_life(const LifeCycle& life) {
  std::string details = fmt::format("from {}", life.parent.ranks);
  for (size_t index = 0; index < collective_kinds; ++index)
    if (life.collectives >> index & 1) add_detail(details, name_of(static_cast<Collective>(index)));
  add_detail(details, life.freed ? "freed" : "never freed");
  return details;
}

}  // namespace

std::string describe(const Members& members) {
  const Shape& shape = members.shape;
  std::string text = std::to_string(shape.ranks - members.first_group);
  if (members.first_group != 0) text = fmt::format("{}+{}", members.first_group, text);
  return shape.nodes == 1 ? text : fmt::format("{} on {} nodes", text, shape.nodes);
}

std::string call_name(const RecordedCall& call) {
  return fmt::format("{}{}{}", call.form == Operation::nonblocking ? "i" : "",
                     name_of(call.collective), call.form == Operation::persistent ? "_init" : "");
}

std::string describe_size(uint64_t bytes) {
  if (bytes < 1024) return fmt::format("{} B", bytes);
  auto amount = static_cast<double>(bytes) / 1024;
  size_t unit = 0;
  for (; amount >= 1024; amount /= 1024) ++unit;
  return fmt::format("{:.4g} {}iB", amount, "KMGTPE"[unit]);
}

std::string describe_details(const Entry& entry) {
  const auto* call = std::get_if<RecordedCall>(&entry);
  return call ? details_of_call(*call) : details_of_life(std::get<LifeCycle>(entry));
}

std::string describe(const Entry& entry) {
  const auto* call = std::get_if<RecordedCall>(&entry);
  std::string text = call ? fmt::format("{} of {} B", call_name(*call), call->block_bytes)
                          : std::string(std::get<LifeCycle>(entry).constructor);
  add_detail(text, "ranks " + describe(members_of(entry)));
  if (const std::string details = describe_details(entry); !details.empty())
    add_detail(text, details);
  return text;
}

}  // namespace plumb::record
