#include "src/mpi/window/kernel_access.hpp"

#include <algorithm>
#include <mutex>

#include "device/data/pattern_shape.hpp"
#include "src/mpi/window/target_memory.hpp"

namespace plumb::mpi {
namespace {

void copy_by_kernel(const TargetMemory& memory, size_t skipped, const Access& access, Pool& pool) {
  const bool getting = access.action.fetches();
  const Buffer& own = getting ? access.result : access.operand;
  const bool staging = !own.is_contiguous();
  const size_t most = staging ? piece_bytes : size_t{1} << 30;
  const Scratch staged = staging ? Scratch(pool, std::min(most, own.bytes())) : Scratch();
  for (size_t done = 0; done < own.bytes(); done += most) {
    const std::span piece(staging ? staged.data() : own.data() + done,
                          std::min(most, own.bytes() - done));
    if (getting) {
      memory.read(skipped + done, piece);
      if (staging) own.unpack(done, piece);
    } else {
      if (staging) own.pack(done, piece);
      memory.write(skipped + done, piece);
    }
  }
}

void accumulate_by_kernel(const TargetMemory& memory, size_t skipped, const Access& access,
                          Pool& pool, SpinLock& lock) {
  const bool overwrites = !access.action.fetches() && access.action.op == Operator::replace;
  const size_t total = access.place.bytes - skipped;
  const Scratch staged(pool, std::min(piece_bytes, total));
  for (size_t done = 0; done < total; done += piece_bytes) {
    const size_t bytes = std::min(piece_bytes, total - done);
    const std::lock_guard guard(lock);
    if (!overwrites) memory.read(skipped + done, {staged.data(), bytes});
    if (perform(access.action, Buffer(staged.data(), bytes), access.operand_piece(done, bytes),
                access.result_piece(done, bytes)))
      memory.write(skipped + done, {staged.data(), bytes});
  }
}

}  // namespace

void access_by_kernel(const ControlChannel& channel, const NodeArea& area, const Access& access,
                      size_t skipped) {
  const TargetMemory memory(channel, access.target, area.address_of(access.target), access.place);
  if (access.action.is_atomic())
    accumulate_by_kernel(memory, skipped, access, channel.pool(), area[access.target].guard);
  else
    copy_by_kernel(memory, skipped, access, channel.pool());
}

// Short runs that are read cost little each, since their gaps are read too.
int64_t kernel_nanoseconds(Action action, size_t bytes, const Layout* layout) {
  constexpr size_t for_a_call = 2000;
  constexpr size_t bytes_in_one = 8;
  const size_t for_a_run = action.verb == Action::get ? 20 : 400;
  const size_t run_bytes = layout ? layout->size() / shape_of(layout->pattern()).runs : bytes;
  const size_t one_way = for_a_call + bytes / bytes_in_one;
  return static_cast<int64_t>(one_way * (action.is_atomic() ? 2 : 1) +
                              bytes / run_bytes * for_a_run);
}

void KernelBatch::add(bool writing, const std::byte* there, std::span<std::byte> here) {
  if (writing != writing_) finish();
  writing_ = writing;
  const auto address = reinterpret_cast<uintptr_t>(there);
  if (!there_.empty() && there_.back().address + there_.back().bytes == address)
    there_.back().bytes += here.size();
  else
    there_.push_back({address, here.size()});
  here_.push_back(here);
}

void KernelBatch::finish() {
  if (here_.empty()) return;
  size_t bytes = 0;
  for (const std::span<std::byte> part : here_) bytes += part.size();
  const Scratch staged(channel_.pool(), bytes);
  const auto copy_parts = [&] {
    std::byte* at = staged.data();
    for (const std::span<std::byte> part : here_) {
      std::memcpy(writing_ ? at : part.data(), writing_ ? part.data() : at, part.size());
      at += part.size();
    }
  };
  if (writing_) copy_parts();
  move_ranges(channel_, target_, writing_, there_, staged.data());
  if (!writing_) copy_parts();
  there_.clear();
  here_.clear();
}

}  // namespace plumb::mpi
