#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace plumb {

// Memory that its owner has opened to one peer. It is sent as bytes.
struct RemoteBuffer {
  uint64_t address = 0;
  uint64_t key = 0;
};

// Some bytes of a peer's address space.
struct RemoteRange {
  uint64_t address;
  uint64_t bytes;
};

class ReadObserver {
 public:
  // The read that was started with `token` has ended.
  virtual void read_finished(uint64_t token, bool succeeded) = 0;

 protected:
  ~ReadObserver() = default;
};

// One-sided copies from and to one peer, for large messages, the direct collectives and windows.
class RemoteMemory {
 public:
  // Opens this process's memory to the peer's `start_read` until `withdraw`. False if it cannot.
  virtual bool expose(const void* data, size_t /*bytes*/, RemoteBuffer& exposed) {
    exposed = {reinterpret_cast<uint64_t>(data), 0};
    return true;
  }
  virtual void withdraw(const RemoteBuffer& /*exposed*/) {}
  // Reads the start of `from`. The observer is told before this returns, or else a poll's sink is.
  virtual void start_read(const RemoteBuffer& from, std::span<std::byte> into,
                          ReadObserver& observer, uint64_t token) {
    observer.read_finished(token, read(RemoteRange{from.address, into.size()}, into.data()));
  }

  // Only for a peer on this node: copies that need no exposure, and are over when they return. The
  // local bytes are the ranges end to end. False, with errno set, if the copy failed.
  virtual bool read(std::span<const RemoteRange> /*from*/, std::byte* /*into*/) { return false; }
  virtual bool write(std::span<const RemoteRange> /*to*/, const std::byte* /*from*/) {
    return false;
  }
  bool read(const RemoteRange& from, std::byte* into) { return read({&from, 1}, into); }
  bool write(const RemoteRange& to, const std::byte* from) { return write({&to, 1}, from); }
  // Where the range lies in this process too, if it is in the peer's shared heap; else null. `read`
  // and `write` then make no system call.
  virtual std::byte* mapped(const RemoteRange& /*range*/) { return nullptr; }
  // Whether this process's own bytes lie in its shared heap.
  virtual bool is_shared(std::span<const std::byte> /*own*/) { return false; }

 protected:
  ~RemoteMemory() = default;
};

}  // namespace plumb
