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

void Side::lay_out(const v1::Operand& operand, const char* role) {
  if (operand.capacity > static_cast<size_t>(INT64_MAX) / element_bytes)
    fail(Fault::invalid_argument, "{} has {} elements, which no memory holds", role,
         operand.capacity);
  if (!operand.address && operand.capacity != 0)
    fail(Fault::invalid_argument, "{} is a null pointer", role);
  if (!operand.selection) {
    buffer = buffer_of(operand);
    return;
  }
  const auto bytes_of = [&](size_t elements) {
    return static_cast<int64_t>(elements * element_bytes);
  };
  const v1::Region::Selection& some = *operand.selection;
  Pattern pattern;
  if (some.list) {
    PatternList list;
    for (size_t index = 0; index < some.blocks; ++index) {
      const v1::Block& block = some.list[index];
      check_block(block, operand.capacity, index, role);
      if (block.count != 0)
        list.append(Pattern::run(bytes_of(block.count)).shifted(bytes_of(block.offset)));
    }
    pattern = std::move(list).finish();
  } else if (some.blocks != 0 && some.block_length != 0) {
    v1::Block last{0, some.block_length};
    if (__builtin_mul_overflow(some.blocks - 1, some.stride, &last.offset)) last.offset = SIZE_MAX;
    check_block(last, operand.capacity, some.blocks - 1, role);
    pattern = Pattern::run(bytes_of(some.block_length))
                  .repeated(some.blocks, some.blocks == 1 ? 0 : bytes_of(some.stride));
  }
  layout = make_ref<Layout>(std::move(pattern), bytes_of(operand.capacity));
  buffer = {operand.address, 1, *layout};
  if (buffer.is_contiguous()) layout = nullptr;
}

}  // namespace plumb::api

size_t plumb::v1::size_of(Element element) {
  static_assert(static_cast<size_t>(Element::float64_float64) + 1 == element_kinds);
  if (element == Element::opaque) return 1;
  if (static_cast<size_t>(element) >= element_kinds) api::refuse("size_of", "that is no Element");
  return plumb::size_of(static_cast<plumb::Element>(element));
}
