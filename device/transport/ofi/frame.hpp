#pragma once

#include <span>

#include "device/transport/transport.hpp"

namespace plumb::ofi {

inline constexpr uint16_t frame_magic = 0x6c50;
inline constexpr uint8_t protocol_version = 1;

enum class FrameKind : uint8_t {
  packet,     // followed by a Header and its payload
  heartbeat,  // says only that the sender lives, and what it has consumed
};

// What starts each libfabric message. The magic and the version keep their places in every version.
struct FrameHeader {
  uint16_t magic = frame_magic;
  uint8_t version = protocol_version;
  FrameKind kind = FrameKind::packet;
  int32_t source = 0;
  // The job's ID above a random number that the receiver published, since launchers reuse names.
  uint64_t job = 0;
  // Counts packets from this source. Providers do not promise to complete them in order.
  uint32_t sequence = 0;
  // The cost of all packets that the sender has taken from the receiver, modulo 2^32.
  uint32_t consumed = 0;
};
static_assert(sizeof(FrameHeader) == 24);

inline constexpr size_t payload_offset = sizeof(FrameHeader) + sizeof(Header);
inline constexpr size_t largest_payload = 65536;
inline constexpr size_t largest_frame = payload_offset + largest_payload;

struct Frame {
  FrameHeader header;
  Packet packet;
};

enum class Verdict {
  accepted,
  not_plumb,
  other_version,
  other_job,
  bad_source,
  bad_kind,
  bad_length,
  bad_sequence
};

// Completes "refused a frame that ...".
const char* describe(Verdict verdict);

// What a rank expects of the frames that reach it.
struct Addressee {
  uint64_t job;
  int job_size;
};

// Safe on any bytes. An accepted packet's payload lies within them.
Verdict decode(std::span<const std::byte> bytes, const Addressee& addressee, Frame& frame);

}  // namespace plumb::ofi
