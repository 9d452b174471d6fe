// The format is a sequence of signed variable-length integers:
//
//   layout   version, node..., end, pattern, extent
//   node     repeat, count, stride, pattern  |  list, length, pattern...
//   pattern  displacement, then a run's size, or minus the 1-based number of an earlier node
#include "device/data/layout_codec.hpp"

#include <map>

#include "device/core/error.hpp"
#include "device/data/pattern_nodes.hpp"

namespace plumb {
namespace {

constexpr int64_t layout_format_version = 1;
enum LayoutTag : int64_t { end_tag, repeat_tag, list_tag };

class LayoutEncoder {
 public:
  explicit LayoutEncoder(std::vector<std::byte>& into) : into_(into) {}

  void write(const Layout& layout) {
    put(layout_format_version);
    define(layout.pattern().node());
    put(end_tag);
    put(layout.pattern());
    put(layout.extent());
  }

 private:
  void define(const Pattern::Node* node) {
    if (!node || numbers_.contains(node)) return;
    if (const RepeatNode* repeat = as_repeat(node)) {
      define(repeat->child.node());
      put(repeat_tag);
      put(static_cast<int64_t>(repeat->count));
      put(repeat->stride);
      put(repeat->child);
    } else {
      const std::vector<Pattern>& parts = static_cast<const PartListNode*>(node)->parts;
      for (const Pattern& part : parts) define(part.node());
      put(list_tag);
      put(static_cast<int64_t>(parts.size()));
      for (const Pattern& part : parts) put(part);
    }
    numbers_.emplace(node, static_cast<int64_t>(numbers_.size()) + 1);
  }

  void put(const Pattern& pattern) {
    put(pattern.displacement());
    put(pattern.node() ? -numbers_.at(pattern.node()) : static_cast<int64_t>(pattern.size()));
  }

  void put(int64_t value) {
    uint64_t bits = (static_cast<uint64_t>(value) << 1) ^ static_cast<uint64_t>(value >> 63);
    for (; bits >= 0x80; bits >>= 7) into_.push_back(static_cast<std::byte>(bits | 0x80));
    into_.push_back(static_cast<std::byte>(bits));
  }

  std::vector<std::byte>& into_;
  std::map<const Pattern::Node*, int64_t> numbers_;
};

class LayoutDecoder {
 public:
  explicit LayoutDecoder(std::span<const std::byte> bytes) : rest_(bytes) {}

  Ref<const Layout> read() {
    if (const int64_t version = number(); version != layout_format_version)
      fail(Fault::protocol, "its version is {}, not {}", version, layout_format_version);
    for (int64_t tag = number(); tag != end_tag; tag = number()) nodes_.push_back(node(tag));
    Pattern root = pattern();
    const int64_t extent = number();
    if (!rest_.empty()) fail(Fault::protocol, "{} bytes follow its end", rest_.size());
    return make_ref<Layout>(std::move(root), extent);
  }

 private:
  Pattern node(int64_t tag) {
    if (tag != repeat_tag && tag != list_tag) fail(Fault::protocol, "tag {} is unknown", tag);
    const int64_t count = number();
    if (count < 0) fail(Fault::protocol, "a count is negative");
    if (tag == repeat_tag) {
      const int64_t stride = number();
      return pattern().repeated(count, stride);
    }
    PatternList list;
    for (int64_t index = 0; index < count; ++index) list.append(pattern());
    return std::move(list).finish();
  }

  Pattern pattern() {
    const int64_t displacement = number();
    const int64_t content = number();
    if (content >= 0) return Pattern::run(content).shifted(displacement);
    const auto index = static_cast<size_t>(-(content + 1));
    if (index >= nodes_.size()) fail(Fault::protocol, "it uses a part before defining it");
    return nodes_[index].shifted(displacement);
  }

  int64_t number() {
    uint64_t bits = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      if (rest_.empty()) fail(Fault::protocol, "it is cut short");
      const auto byte = static_cast<uint64_t>(rest_.front());
      rest_ = rest_.subspan(1);
      bits |= (byte & 0x7f) << shift;
      if (byte < 0x80) return static_cast<int64_t>((bits >> 1) ^ (0 - (bits & 1)));
    }
    fail(Fault::protocol, "a number has more than 64 bits");
  }

  std::span<const std::byte> rest_;
  std::vector<Pattern> nodes_;
};

}  // namespace

void encode_layout(const Layout& layout, std::vector<std::byte>& into) {
  LayoutEncoder(into).write(layout);
}

Ref<const Layout> decode_layout(std::span<const std::byte> bytes) {
  try {
    return LayoutDecoder(bytes).read();
  } catch (const Error& error) {
    fail(Fault::protocol, "a layout's description is malformed: {}", error.what());
  }
}

}  // namespace plumb
