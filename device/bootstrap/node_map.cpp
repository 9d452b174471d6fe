#include "device/bootstrap/node_map.hpp"

#include <charconv>
#include <cstdint>
#include <unordered_map>

#include "device/core/error.hpp"
#include "device/core/text.hpp"

namespace plumb {
namespace {

// Reads the whole text, and keeps the nodes of as many ranks as the job has.
class MapReader {
 public:
  MapReader(std::string_view text, size_t size) : text_(text), size_(size) {}

  // Empty if the text is no map.
  std::vector<int> read() {
    if (!(skip("(vector,") && read_list(0) && text_ == ")")) return {};
    repeat_from(0, INT64_MAX);
    return std::move(nodes_);
  }

 private:
  bool skip(std::string_view mark) {
    const bool is_next = text_.starts_with(mark);
    if (is_next) text_.remove_prefix(mark.size());
    return is_next;
  }
  bool read_number(int& number, int least) {
    const auto [end, error] = std::from_chars(text_.data(), text_.data() + text_.size(), number);
    text_.remove_prefix(end - text_.data());
    return error == std::errc() && number >= least;
  }
  bool read_list(int depth) {
    do {
      if (!read_item(depth)) return false;
    } while (skip(","));
    return true;
  }
  bool read_item(int depth) {
    int first = 0;
    int count = 1;
    int ranks_each = 1;
    if (const size_t start = nodes_.size(); skip("[")) {
      if (!(depth < 16 && read_list(depth + 1) && skip("]x") && read_number(count, 1)))
        return false;
      repeat_from(start, count);
      return true;
    }
    if (skip("(") ? !(read_number(first, 0) && skip(",") && read_number(count, 1) && skip(",") &&
                      read_number(ranks_each, 1) && skip(")"))
                  : !read_number(first, 0))
      return false;
    for (int64_t step = 0; step < count && nodes_.size() < size_; ++step)
      nodes_.insert(nodes_.end(), std::min<size_t>(ranks_each, size_ - nodes_.size()),
                    numbers_.try_emplace(first + step, numbers_.size()).first->second);
    return true;
  }
  void repeat_from(size_t start, int64_t times) {
    const size_t period = nodes_.size() - start;
    while (nodes_.size() < size_ && static_cast<int64_t>((nodes_.size() - start) / period) < times)
      nodes_.push_back(nodes_[nodes_.size() - period]);
  }

  std::string_view text_;
  size_t size_;
  std::vector<int> nodes_;
  std::unordered_map<int64_t, int> numbers_;
};

}  // namespace

std::vector<int> parse_node_map(std::string_view text, int size) {
  std::vector<int> nodes = MapReader(text, size).read();
  if (nodes.empty())
    fail(Fault::protocol, "the launcher gives '{}' as the map of ranks to nodes",
         printable(text.substr(0, 200)));
  return nodes;
}

std::string format_node_map(const std::vector<int>& nodes) {
  struct NodeBlock {
    int first;
    int nodes;
    int ranks_each;
  };
  std::vector<NodeBlock> blocks;
  for (size_t first = 0, end = 0; first < nodes.size(); first = end) {
    while (end < nodes.size() && nodes[end] == nodes[first]) ++end;
    const int run = static_cast<int>(end - first);
    if (!blocks.empty() && blocks.back().ranks_each == run &&
        blocks.back().first + blocks.back().nodes == nodes[first])
      ++blocks.back().nodes;
    else
      blocks.push_back({nodes[first], 1, run});
  }
  std::string text = "(vector";
  for (const NodeBlock& block : blocks)
    text += fmt::format(",({},{},{})", block.first, block.nodes, block.ranks_each);
  return text + ")";
}

}  // namespace plumb
