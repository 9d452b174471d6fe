#pragma once

#include <cstdint>

// This folder has the IDs that keep geometries' messages apart, and the leases from which members
// take new ones without a message.
namespace plumb {

// Each geometry's traffic is kept apart by what it is for.
enum class Channel : uint8_t {
  user,
  collective,
  // Creation that involves only some members, under the user's tag.
  creation,
  // Free for the layers above, such as a window's requests.
  control,
};
inline constexpr uint64_t channels = 4;

// Geometries are divided among the main shard of a device and so many more.
inline constexpr uint32_t most_side_shards = 16;

// Names one geometry, in all jobs and for all time: who issued it, and a serial that is never used
// again. The serial's low bits hold the channel.
struct ContextId {
  uint32_t job = 0;
  uint32_t process = 0;
  uint64_t serial = 0;

  ContextId on(Channel channel) const {
    return {job, process, (serial & ~(channels - 1)) | static_cast<uint64_t>(channel)};
  }
  Channel channel() const { return static_cast<Channel>(serial % channels); }
  ContextId plus(uint64_t ids) const { return {job, process, serial + ids * channels}; }
  bool operator==(const ContextId&) const = default;
};

}  // namespace plumb
