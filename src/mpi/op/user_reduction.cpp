#include "src/mpi/op/user_reduction.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <new>
#include <optional>

namespace plumb::mpi {
namespace {

// The most that is staged at once, unless a single element is larger.
constexpr uint64_t user_batch_bytes = 64 << 10;
constexpr uintptr_t user_alignment = 64;

uint64_t stride_length(const Datatype& type) {
  const auto bits = static_cast<uint64_t>(type.extent());
  return type.extent() < 0 ? 0 - bits : bits;
}

// Aligned room for elements in their datatype's layout.
class Staging {
 public:
  Staging(const Datatype& type, size_t count) {
    int64_t low = type.layout().true_lower_bound();
    int64_t high = low + type.layout().true_extent();
    // Assigning a C struct writes its padding too.
    if (stride_length(type) <= type.layout().true_extent() + user_batch_bytes) {
      low = std::min(low, type.bounds().lower);
      high = std::max(high, type.bounds().upper);
    }
    const int64_t reach = static_cast<int64_t>(count - 1) * type.extent();
    (reach < 0 ? low : high) += reach;
    const uintptr_t base = reinterpret_cast<uintptr_t>(reserve(high - low + user_alignment)) - low;
    base_ = reinterpret_cast<void*>((base + user_alignment - 1) & ~(user_alignment - 1));
  }
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging() {
    if (mapping_) ::munmap(mapping_, mapped_bytes_);
  }

  void* base() const { return base_; }

 private:
  void* reserve(size_t bytes) {
    if (bytes <= sizeof small_) return small_;
    if (bytes <= 256 * user_batch_bytes) {
      block_ = std::make_unique_for_overwrite<std::byte[]>(bytes);
      return block_.get();
    }
    // An element of absolute addresses may span terabytes, of which it touches a few pages.
    void* mapping = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED) throw std::bad_alloc();
    mapped_bytes_ = bytes;
    return mapping_ = mapping;
  }

  std::byte small_[512];
  std::unique_ptr<std::byte[]> block_;
  void* mapping_ = nullptr;
  size_t mapped_bytes_ = 0;
  void* base_;
};

// The address that `type` needs to describe packed data where they lie, if they are fit for that.
// Alignment is judged by the extent, since applications often describe a struct as plain bytes.
std::optional<void*> usable_in_place(const Datatype& type, const void* packed) {
  const Layout& layout = type.layout();
  if (!layout.is_one_run() || layout.extent() != static_cast<int64_t>(layout.size())) return {};
  const size_t alignment = std::min(alignof(std::max_align_t), layout.size() & (0 - layout.size()));
  void* base = displace(packed, -layout.true_lower_bound());
  if (reinterpret_cast<uintptr_t>(base) % alignment != 0) return {};
  return base;
}

size_t batch_count(const Datatype& type) {
  // Elements that are closer together than their size would overwrite one another.
  if (stride_length(type) < type.size()) return 1;
  return std::max<uint64_t>(1, user_batch_bytes / stride_length(type));
}

void reduce_batch(const Op& op, Datatype& type, const std::byte* left, const std::byte* right,
                  std::byte* out, size_t count) {
  const Layout& layout = type.layout();
  const size_t bytes = count * layout.size();
  std::optional<Staging> staged_in;
  std::optional<void*> in = usable_in_place(type, left);
  if (!in) {
    in = staged_in.emplace(type, count).base();
    layout.unpack(*in, 0, {left, bytes});
  }

  const std::optional<void*> inout = usable_in_place(type, out);
  if (inout && (out != left || staged_in)) {
    if (out != right) std::memcpy(out, right, bytes);
    return op.call(*in, *inout, static_cast<int64_t>(count), type);
  }
  const Staging staged_inout(type, count);
  layout.unpack(staged_inout.base(), 0, {right, bytes});
  op.call(*in, staged_inout.base(), static_cast<int64_t>(count), type);
  layout.pack(staged_inout.base(), 0, {out, bytes});
}

}  // namespace

void reduce_by_user_function(const Op& op, Datatype& type, const void* left, const void* right,
                             void* out, size_t count) {
  if (type.size() == 0) return;
  const size_t batch = batch_count(type);
  for (size_t done = 0; done < count; done += batch) {
    const auto offset = static_cast<int64_t>(done * type.size());
    reduce_batch(op, type, displace(left, offset), displace(right, offset), displace(out, offset),
                 std::min(batch, count - done));
  }
}

}  // namespace plumb::mpi
