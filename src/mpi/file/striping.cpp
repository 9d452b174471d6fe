#include "src/mpi/file/striping.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/xattr.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <optional>
#include <vector>

namespace plumb::mpi {

AggregationPlan aligned_to(Striping striping, AggregationPlan wanted) {
  constexpr int64_t largest_unit = 64 << 20;
  if (striping.unit <= 0 || striping.unit > largest_unit) return wanted;
  const int64_t stripes = std::max<int64_t>(wanted.buffer_bytes / striping.unit, 1);
  AggregationPlan plan{stripes * striping.unit, wanted.aggregators, striping.unit};
  for (int count = wanted.aggregators; striping.factor > 0 && 2 * count > wanted.aggregators;
       --count) {
    if (count * stripes % striping.factor != 0 && striping.factor % (count * stripes) != 0)
      continue;
    plan.aggregators = count;
    break;
  }
  return plan;
}

namespace lustre {
namespace {

// These three mirror lov_user_md_v1, lov_comp_md_v1 and lov_comp_md_entry_v1 of lustre_user.h.
struct PlainLayout {
  uint32_t magic = 0x0BD10BD0;
  uint32_t pattern = 1;  // RAID 0
  uint64_t object[2] = {};
  uint32_t stripe_bytes = 0;
  uint16_t stripe_count = 0;
  uint16_t first_server = UINT16_MAX;  // any
};
struct CompositeLayout {
  uint32_t magic;
  uint32_t bytes;
  uint32_t generation;
  uint16_t flags;
  uint16_t components;
  uint64_t unused[2];
};
struct Component {
  uint32_t id;
  uint32_t flags;
  uint64_t extent[2];
  uint32_t layout_at;
  uint32_t layout_bytes;
  uint64_t unused[2];
};
static_assert(sizeof(PlainLayout) == 32 && sizeof(CompositeLayout) == 32 &&
              sizeof(Component) == 48);

constexpr uint32_t pooled_magic = 0x0BD30BD0;
constexpr uint32_t composite_magic = 0x0BD60BD0;
constexpr int64_t stripe_granule = 64 << 10;
// Larger counts stand for all servers.
constexpr int64_t most_stripes = 2000;

template <class Record>
std::optional<Record> record_at(std::span<const std::byte> bytes, size_t offset) {
  if (offset > bytes.size() || bytes.size() - offset < sizeof(Record)) return std::nullopt;
  Record record;
  std::memcpy(&record, &bytes[offset], sizeof record);
  return record;
}

Striping decode(std::span<const std::byte> bytes) {
  size_t offset = 0;
  if (const auto whole = record_at<CompositeLayout>(bytes, 0);
      whole && whole->magic == composite_magic && whole->components != 0) {
    const auto last =
        record_at<Component>(bytes, sizeof *whole + (whole->components - 1) * sizeof(Component));
    offset = last ? last->layout_at : 0;
  }
  const auto plain = record_at<PlainLayout>(bytes, offset);
  if (!plain || (plain->magic != PlainLayout().magic && plain->magic != pooled_magic)) return {};
  return {plain->stripe_bytes, plain->stripe_count <= most_stripes ? plain->stripe_count : 0};
}

}  // namespace

const int delayed_layout_flags = O_NOCTTY | O_ASYNC;

void set_layout(int descriptor, Striping striping) {
  constexpr auto set_stripe = _IOW('f', 154, long);
  PlainLayout wanted;
  if (striping.unit % stripe_granule == 0 && striping.unit <= UINT32_MAX)
    wanted.stripe_bytes = static_cast<uint32_t>(striping.unit);
  wanted.stripe_count = static_cast<uint16_t>(std::min(striping.factor, most_stripes));
  if (ioctl(descriptor, set_stripe, &wanted) == 0 || errno == EEXIST) return;
  PlainLayout usual;
  ioctl(descriptor, set_stripe, &usual);
}

Striping layout_of(int descriptor) {
  std::vector<std::byte> bytes(64 << 10);
  const ssize_t length = fgetxattr(descriptor, "lustre.lov", bytes.data(), bytes.size());
  return decode(std::span(bytes).first(std::max<ssize_t>(length, 0)));
}

}  // namespace lustre
}  // namespace plumb::mpi
