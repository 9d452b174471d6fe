// Feeds arbitrary bytes to all that reads a launcher's replies. Each must give an Error, or
// something that reads the same when it is written again.
#include <cstdlib>

#include "device/bootstrap/node_map.hpp"
#include "device/bootstrap/pmi/wire.hpp"
#include "device/core/error.hpp"

namespace {

using namespace plumb;

void require(bool condition) {
  if (!condition) std::abort();
}

template <class Action>
void allow_refusal(Action action) {
  try {
    action();
  } catch (const Error& error) {
    require(error.fault() == Fault::protocol);
    for (const char letter : std::string_view(error.what())) require(letter < 0 || letter >= ' ');
  }
}

void read_messages(std::string bytes, int version) {
  while (const std::optional<pmi::Message> message = pmi::take_message(bytes, version)) {
    std::string again = pmi::encode(*message, version);
    std::string cut = again.substr(0, again.size() - 1);
    std::optional<pmi::Message> same;
    allow_refusal([&] {
      require(!pmi::take_message(cut, version));
      same = pmi::take_message(again, version);
    });
    require(same && same->fields == message->fields && again.empty());
    allow_refusal([&] { message->is_refusal(); });
  }
}

void read_map(std::string_view text, int size) {
  const std::vector<int> nodes = parse_node_map(text, size);
  require(std::ssize(nodes) == size && nodes[0] == 0);
  require(parse_node_map(format_node_map(nodes), size) == nodes);
}

}  // namespace

// The first byte chooses the reader, and whether to mend what guards the rest.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  if (size == 0) return 0;
  const std::string text(data + 1, size - 1);
  const int choice = static_cast<uint8_t>(data[0]);
  allow_refusal([&] {
    switch (choice % 7) {
      case 0: return read_messages(text, 1);
      case 1: return read_messages(text, 2);
      case 2: return read_messages("cmd=" + text + "\n", 1);
      case 3: return read_messages(fmt::format("{:6}cmd={};", text.size() + 5, text), 2);
      case 4: return read_map(text, choice);
      case 5: return read_map("(vector,(0,2,1),(" + text + "))", choice);
      default: return require(pmi::from_digits(text).size() * 2 == text.size());
    }
  });
  return 0;
}
