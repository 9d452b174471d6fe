#include "device/collective/reference/trial.hpp"

#include <bit>

#include "device/core/error.hpp"

namespace plumb {
namespace {

uint32_t scramble(uint64_t first, uint64_t second, uint64_t third) {
  const uint64_t mixed =
      ((first * 0x9e3779b97f4a7c15 + second) * 0xd1342543de82ef95 + third + 1) * 0xbf58476d1ce4e5b9;
  return static_cast<uint32_t>((mixed ^ mixed >> 29) * 0x94d049bb133111eb >> 32);
}

uint8_t apply(Arithmetic arithmetic, unsigned left, unsigned right, size_t place) {
  if (arithmetic == Arithmetic::commutative) return left + right + place;
  if (arithmetic == Arithmetic::bracketed) return 3 * left + 5 * right + (left >> 3) + place;
  // Composes two maps x -> a x + b modulo 16, whose odd a is the high half of the byte.
  left = (left ^ place) & 255;
  right = (right ^ place) & 255;
  const unsigned factor = right >> 4 | 1;
  return (((left >> 4 | 1) * factor & 15) << 4 | ((left * factor + right) & 15)) ^ place;
}

void apply_to_all(const void* left, const void* right, void* out, size_t count, const void* state) {
  const Trial& trial = *static_cast<const Trial*>(state);
  for (size_t at = 0; at < count * trial.element_bytes; ++at)
    static_cast<uint8_t*>(out)[at] =
        apply(trial.arithmetic, static_cast<const uint8_t*>(left)[at],
              static_cast<const uint8_t*>(right)[at], at % trial.element_bytes);
}

// One byte of every rank's input, and the ways to bracket it.
struct Column {
  uint8_t at(int rank) const { return trial.input(rank, to, offset); }
  uint8_t join(uint8_t left, uint8_t right) const {
    return apply(trial.arithmetic, left, right, offset % trial.element_bytes);
  }
  // A balanced tree over `leaves`, of which the first `pairs` overall stand for two ranks.
  uint8_t tree(int first, int leaves, int pairs) const {
    if (leaves == 1)
      return first < pairs ? join(at(2 * first), at(2 * first + 1)) : at(first + pairs);
    return join(tree(first, leaves / 2, pairs), tree(first + leaves / 2, leaves / 2, pairs));
  }
  // The `width` ranks that end with `last`, or as many as there are.
  uint8_t window(int last, int width) const {
    if (width == 1) return at(last);
    const uint8_t upper = window(last, width / 2);
    return last < width / 2 ? upper : join(window(last - width / 2, width / 2), upper);
  }

  const Trial& trial;
  int to;
  size_t offset;
};

}  // namespace

std::string Trial::describe() const {
  constexpr const char* arithmetics[] = {"commutative", "ordered", "bracketed"};
  constexpr const char* places[] = {"nowhere", "everywhere", "on odd ranks"};
  return fmt::format(
      "{} of {} x {} bytes, root {}, {}, {} op, gaps {}, seed {}", name_of(collective), elements,
      element_bytes, root, in_place ? "in place" : "two buffers",
      arithmetics[static_cast<int>(arithmetic)], places[static_cast<int>(gaps)], seed);
}

Reduction Trial::reduction() const {
  return {apply_to_all, this, element_bytes, Operator::user, arithmetic != Arithmetic::ordered};
}

size_t Trial::bytes(int from, int to) const {
  uint32_t draw = 1;
  switch (collective) {
    case Collective::gatherv:
    case Collective::allgatherv: draw = scramble(seed, from, 0); break;
    case Collective::scatterv:
    case Collective::reduce_scatter: draw = scramble(seed, to, 0); break;
    case Collective::alltoallv:
    case Collective::alltoallw:
      draw = in_place ? scramble(seed, from + to, from ^ to) : scramble(seed, from, to);
      break;
    default: break;
  }
  return draw % 3 == 0 ? 0 : (elements + draw % 3 - 1) * element_bytes;
}

uint8_t Trial::input(int from, int to, size_t offset) const {
  const bool differs_by_receiver = ((alltoalls.bits() | scatters.bits() | reduce_scatters.bits()) >>
                                    static_cast<int>(collective)) &
                                   1;
  return scramble(uint64_t{seed} << 32 | from, differs_by_receiver ? to : 0, offset);
}

uint8_t Trial::reduced(int end, int to, size_t offset) const {
  const Column column{*this, to, offset};
  if (arithmetic != Arithmetic::bracketed) {
    uint8_t result = column.at(0);
    for (int rank = 1; rank < end; ++rank) result = column.join(result, column.at(rank));
    return result;
  }
  const auto leaves = static_cast<int>(std::bit_floor(static_cast<unsigned>(end)));
  if (collective == Collective::scan) return column.window(end - 1, 2 * leaves);
  if (collective != Collective::exscan) return column.tree(0, leaves, end - leaves);
  uint8_t result = column.at(end - 1);
  for (int width = 2; width <= end; width *= 2)
    result = column.join(column.window(end - width, width), result);
  return result;
}

}  // namespace plumb
