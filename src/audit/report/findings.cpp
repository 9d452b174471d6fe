#include "src/audit/report/findings.hpp"

#include <algorithm>
#include <cstring>

#include "device/core/error.hpp"

namespace plumb::audit {
namespace {

void put_number(std::string& bytes, uint64_t number) {
  for (; number >= 0x80; number >>= 7) bytes += static_cast<char>(number | 0x80);
  bytes += static_cast<char>(number);
}

void put_text(std::string& bytes, std::string_view text) {
  put_number(bytes, text.size());
  bytes += text;
}

void put_set(std::string& bytes, const RankSet& set) {
  put_number(bytes, set.runs().size());
  for (const RankSet::Run& run : set.runs())
    for (const int64_t field : {run.first, run.width, run.stride, run.repeats})
      put_number(bytes, field);
  put_number(bytes, set.unlisted());
}

class FindingsReader {
 public:
  explicit FindingsReader(std::string_view bytes) : rest_(bytes) {}
  bool done() const { return rest_.empty(); }

  uint64_t number() {
    uint64_t number = 0;
    for (int shift = 0;; shift += 7) {
      if (shift > 63) reject();
      const auto byte = static_cast<unsigned char>(take(1)[0]);
      number |= uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return number;
    }
  }
  std::string text() { return std::string(take(number())); }

  RankSet set() {
    std::vector<RankSet::Run> runs;
    for (uint64_t left = number(); left > 0; --left) {
      RankSet::Run& run = runs.emplace_back();
      for (int64_t* field : {&run.first, &run.width, &run.stride, &run.repeats}) *field = number();
    }
    return {std::move(runs), static_cast<int64_t>(number())};
  }

 private:
  [[noreturn]] static void reject() { fail(Fault::protocol, "a rank sent a garbled report"); }
  std::string_view take(size_t count) {
    if (count > rest_.size()) reject();
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }
  std::string_view rest_;
};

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
  for (const auto& [subject, tally] : groups_) {
    for (const std::string* text : {&subject.kind, &subject.call, &subject.detail})
      put_text(bytes, *text);
    put_number(bytes, subject.stack.size());
    for (const Frame& frame : subject.stack) {
      put_text(bytes, frame.module);
      if (frame.is_python()) put_text(bytes, frame.function);
      put_text(bytes, frame.is_python() ? frame.file : frame.build_id);
      put_number(bytes, frame.is_python() ? frame.line : frame.offset);
    }
    for (const uint64_t number : {tally.count, tally.each, tally.bytes}) put_number(bytes, number);
    for (const RankSet* set : {&tally.ranks, &tally.peers, &tally.tags}) put_set(bytes, *set);
    put_number(bytes, tally.examples.size());
    for (const std::string& example : tally.examples) put_text(bytes, example);
    put_number(bytes, tally.has_more_examples);
  }
  return bytes;
}

void Findings::add_encoded(std::string_view bytes) {
  for (FindingsReader reader(bytes); !reader.done();) {
    Subject subject;
    for (std::string* text : {&subject.kind, &subject.call, &subject.detail}) *text = reader.text();
    for (uint64_t left = reader.number(); left > 0; --left) {
      Frame& frame = subject.stack.emplace_back();
      frame.module = reader.text();
      if (frame.is_python()) {
        frame.function = reader.text();
        frame.file = reader.text();
        frame.line = static_cast<int>(reader.number());
      } else {
        frame.build_id = reader.text();
        frame.offset = reader.number();
      }
    }
    Tally tally;
    for (uint64_t* number : {&tally.count, &tally.each, &tally.bytes}) *number = reader.number();
    for (RankSet* set : {&tally.ranks, &tally.peers, &tally.tags}) *set = reader.set();
    for (uint64_t left = reader.number(); left > 0; --left) tally.add_example(reader.text());
    tally.has_more_examples = reader.number() != 0;
    add(subject, tally);
  }
}

}  // namespace plumb::audit
