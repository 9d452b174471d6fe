#include "src/audit/report/findings.hpp"

#include <algorithm>

#include "src/audit/report/subject_fields.hpp"

namespace plumb::audit {
namespace {

template <class Codec, class T>
void tally_fields(Codec& codec, T& tally) {
  for (auto* number : {&tally.count, &tally.each, &tally.bytes}) codec.number("a count", *number);
  for (auto* set : {&tally.ranks, &tally.peers, &tally.tags}) set_fields(codec, *set);
  codec.list("the examples", tally.examples, [&](auto& text) { codec.text("an example", text); });
  codec.number("the flag for more examples", tally.has_more_examples);
}

}  // namespace

void Tally::add(const Tally& other) {
  const int64_t size_if_disjoint = ranks.size() + other.ranks.size();
  const bool same_ranks = ranks == other.ranks;
  ranks.add(other.ranks);
  if (count == 0)
    each = other.each;
  else if (same_ranks)
    each = each != 0 && other.each != 0 ? each + other.each : 0;
  else if (each != other.each || ranks.size() != size_if_disjoint)
    each = 0;
  count += other.count;
  bytes += other.bytes;
  peers.add(other.peers);
  tags.add(other.tags);
  for (const std::string& example : other.examples) add_example(example);
  has_more_examples |= other.has_more_examples;
}

void Tally::add_example(std::string_view example) {
  if (example.empty() || std::find(examples.begin(), examples.end(), example) != examples.end())
    return;
  if (examples.size() < most_examples)
    examples.emplace_back(example);
  else
    has_more_examples = true;
}

void Findings::add(const Subject& subject, const Tally& tally) {
  const auto [group, is_new] = groups_.try_emplace(subject);
  group->second.add(tally);
  if (!is_new || subject == overflow(subject.kind)) return;
  size_t& groups = groups_by_kind_[subject.kind];
  if (groups < most_groups_of_a_kind) {
    ++groups;
    return;
  }
  // No other kind sorts between this one and itself with a null character added.
  const auto last = std::prev(groups_.lower_bound({subject.kind + '\0'}));
  groups_[overflow(subject.kind)].add(last->second);
  groups_.erase(last);
}

void Findings::add(const Findings& other) {
  for (const auto& [subject, tally] : other.groups_) add(subject, tally);
}

std::string Findings::encode() const {
  std::string bytes;
  FieldWriter writer(bytes);
  for (const auto& [subject, tally] : groups_) {
    subject_fields(writer, subject);
    tally_fields(writer, tally);
  }
  return bytes;
}

void Findings::add_encoded(std::string_view bytes) try {
  for (FieldReader reader(bytes); !reader.rest().empty();) {
    Subject subject;
    Tally tally;
    subject_fields(reader, subject);
    tally_fields(reader, tally);
    add(subject, tally);
  }
} catch (const Error& error) {
  fail(Fault::protocol, "a rank sent a garbled report: {}", error.what());
}

}  // namespace plumb::audit
