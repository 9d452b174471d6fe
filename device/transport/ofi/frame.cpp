#include "device/transport/ofi/frame.hpp"

#include <cstring>

namespace plumb::ofi {

const char* describe(Verdict verdict) {
  switch (verdict) {
    case Verdict::accepted: return "is valid";
    case Verdict::not_plumb: return "is not Plumb's";
    case Verdict::other_version: return "is of another protocol version";
    case Verdict::other_job: return "belongs to another job";
    case Verdict::bad_source: return "names a rank that the job lacks";
    case Verdict::bad_kind: return "is of an unknown kind";
    case Verdict::bad_length: return "has an impossible length";
    case Verdict::bad_sequence: return "is repeated, or beyond the sender's window";
  }
  return "is invalid";
}

Verdict decode(std::span<const std::byte> bytes, const Addressee& addressee, Frame& frame) {
  if (bytes.size() < sizeof(FrameHeader) || bytes.size() > largest_frame)
    return Verdict::bad_length;
  const FrameHeader& header = frame.header;
  std::memcpy(&frame.header, bytes.data(), sizeof(FrameHeader));
  if (header.magic != frame_magic) return Verdict::not_plumb;
  if (header.version != protocol_version) return Verdict::other_version;
  if (header.job != addressee.job) return Verdict::other_job;
  if (header.source < 0 || header.source >= addressee.job_size) return Verdict::bad_source;
  if (header.kind == FrameKind::heartbeat)
    return bytes.size() == sizeof(FrameHeader) ? Verdict::accepted : Verdict::bad_length;
  if (header.kind != FrameKind::packet) return Verdict::bad_kind;
  if (bytes.size() < payload_offset) return Verdict::bad_length;
  std::memcpy(&frame.packet.header, bytes.data() + sizeof(FrameHeader), sizeof(Header));
  if (frame.packet.header.length != bytes.size() - payload_offset) return Verdict::bad_length;
  frame.packet.payload = bytes.data() + payload_offset;
  return Verdict::accepted;
}

}  // namespace plumb::ofi
