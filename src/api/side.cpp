#include "src/api/side.hpp"

#include "device/data/element.hpp"
#include "src/api/errors.hpp"

namespace plumb::api {

void check_block(const v1::Block& block, size_t capacity, size_t index, const char* role) {
  if (block.count != 0 && (block.offset > capacity || block.count > capacity - block.offset))
    fail(Fault::invalid_argument,
         "block {} of {} has {} elements from {} on, but there are only {}", index, role,
         block.count, block.offset, capacity);
}

void Side::lay_out(const v1::Region& region, const char* role) {
  if (region.capacity > static_cast<size_t>(INT64_MAX) / element_bytes)
    fail(Fault::invalid_argument, "{} has {} elements, which no memory holds", role,
         region.capacity);
  if (!region.address && region.capacity != 0)
    fail(Fault::invalid_argument, "{} is a null pointer", role);
  const auto bytes_of = [&](size_t elements) {
    return static_cast<int64_t>(elements * element_bytes);
  };
  Pattern pattern;
  if (region.form == v1::Region::Form::indexed) {
    PatternList list;
    for (size_t index = 0; index < region.blocks; ++index) {
      const v1::Block& block = region.list[index];
      check_block(block, region.capacity, index, role);
      if (block.count != 0)
        list.append(Pattern::run(bytes_of(block.count)).shifted(bytes_of(block.offset)));
    }
    pattern = std::move(list).finish();
  } else if (region.blocks != 0 && region.block_length != 0) {
    v1::Block last{0, region.block_length};
    if (__builtin_mul_overflow(region.blocks - 1, region.stride, &last.offset))
      last.offset = SIZE_MAX;
    check_block(last, region.capacity, region.blocks - 1, role);
    pattern = Pattern::run(bytes_of(region.block_length))
                  .repeated(region.blocks, region.blocks == 1 ? 0 : bytes_of(region.stride));
  }
  layout = make_ref<Layout>(std::move(pattern), bytes_of(region.capacity));
  buffer = {region.address, 1, *layout};
  if (buffer.is_contiguous()) layout = nullptr;
}

}  // namespace plumb::api

size_t plumb::v1::size_of(Element element) {
  static_assert(static_cast<size_t>(Element::float64_float64) + 1 == element_kinds);
  if (element == Element::opaque) return 1;
  if (static_cast<size_t>(element) >= element_kinds) api::refuse("size_of", "that is no Element");
  return plumb::size_of(static_cast<plumb::Element>(element));
}
