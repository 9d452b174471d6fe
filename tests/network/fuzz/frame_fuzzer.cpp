// Feeds runs of arbitrary frames to the decoder, and those that it accepts to a Stream.
#include <cstdlib>
#include <cstring>

#include "device/transport/ofi/stream.hpp"

namespace {

using namespace plumb;
using namespace plumb::ofi;

constexpr Addressee addressee{.job = 0x0000000700000007, .job_size = 4};

void require(bool condition) {
  if (!condition) std::abort();
}

// Reads every byte, so that AddressSanitizer sees a payload that strays.
void deliver(Stream& stream, const Packet& packet) {
  require(packet.header.length <= largest_payload);
  volatile std::byte last{};
  for (size_t index = 0; index < packet.header.length; ++index) last = packet.payload[index];
  static_cast<void>(last);
  stream.consume(packet.header.length);
}

void take(Stream& stream, const std::vector<std::byte>& bytes) {
  Frame frame;
  if (decode(bytes, addressee, frame) != Verdict::accepted) return;
  require(frame.header.job == addressee.job && frame.header.version == protocol_version);
  require(frame.header.source >= 0 && frame.header.source < addressee.job_size);
  stream.acknowledge(frame.header.consumed);
  require(stream.may_send());  // nothing was sent, so no count may close the window
  if (frame.header.kind != FrameKind::packet) return;
  if (stream.is_next(frame)) return deliver(stream, frame.packet);
  stream.hold(frame);
  for (Packet packet; stream.next_held(packet);) deliver(stream, packet);
}

}  // namespace

// Each frame follows two bytes: its length, and whether to mend the fields that guard the rest.
extern "C" int LLVMFuzzerTestOneInput(const std::byte* data, size_t size) {
  Stream stream;
  while (size >= 2) {
    const size_t length = std::min(static_cast<size_t>(data[0]), size - 2);
    std::vector<std::byte> bytes(data + 2, data + 2 + length);
    if (static_cast<int>(data[1]) % 2 != 0 && length >= payload_offset) {
      const FrameHeader start{.job = addressee.job, .sequence = static_cast<uint32_t>(data[1]) / 2};
      const auto payload = static_cast<uint32_t>(length - payload_offset);
      std::memcpy(bytes.data(), &start, offsetof(FrameHeader, consumed));
      std::memcpy(bytes.data() + sizeof start + offsetof(Header, length), &payload, sizeof payload);
    }
    take(stream, bytes);
    data += 2 + length;
    size -= 2 + length;
  }
  return 0;
}
