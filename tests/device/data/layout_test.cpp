#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>

#include "device/core/error.hpp"
#include "device/data/buffer.hpp"
#include "device/data/layout_codec.hpp"
#include "device/data/pattern_shape.hpp"

namespace plumb {
namespace {

// The naive model: the displacement of every byte.
using Addresses = std::vector<int64_t>;

struct Sample {
  Pattern pattern;
  Addresses model;
};

int pick(int least, int most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

Addresses repeat_model(const Addresses& one, int count, int64_t stride) {
  Addresses all;
  for (int copy = 0; copy < count; ++copy)
    for (const int64_t address : one) all.push_back(address + copy * stride);
  return all;
}

// Often exactly the span, which is when runs and repeats merge.
int64_t pick_stride(const Pattern& pattern) {
  const int64_t span = pattern.high() - pattern.low();
  return pick(0, 3) == 0 ? pick(-40, 40) : span + pick(0, 1) * pick(1, 9);
}

Sample pick_sample(int depth) {
  Sample result;
  const int kind = depth == 0 ? 0 : pick(0, 4);
  if (kind == 0) {
    const int bytes = pick(0, 1) == 0 ? 1 << pick(0, 4) : pick(0, 40);
    result = {Pattern::run(bytes), repeat_model({0}, bytes, 1)};
  } else if (kind <= 2) {
    const Sample child = pick_sample(depth - 1);
    const int count = pick(0, 6);
    const int64_t stride = pick_stride(child.pattern);
    result = {child.pattern.repeated(count, stride), repeat_model(child.model, count, stride)};
  } else {
    PatternList list;
    Sample child = pick_sample(depth - 1);
    int64_t shift = 0;
    for (int left = pick(0, 4); left > 0; --left) {
      list.append(child.pattern.shifted(shift));
      for (const int64_t address : child.model) result.model.push_back(address + shift);
      shift += pick_stride(child.pattern);
      if (kind == 4) child = pick_sample(depth - 1);
    }
    result.pattern = std::move(list).finish();
  }
  const int shift = pick(0, 1) * pick(-9, 9);
  for (int64_t& address : result.model) address += shift;
  return {result.pattern.shifted(shift), result.model};
}

struct RunCollector final : RunVisitor {
  void visit(int64_t displacement, size_t bytes) override {
    if (!addresses.empty() && addresses.back() + 1 == displacement) saw_touching_runs = true;
    for (size_t byte = 0; byte < bytes; ++byte) addresses.push_back(displacement + byte);
  }
  Addresses addresses;
  bool saw_touching_runs = false;
};

Addresses walked(const Layout& layout, size_t offset, size_t bytes) {
  RunCollector collector;
  layout.walk(offset, bytes, collector);
  RC_ASSERT(!collector.saw_touching_runs);
  return collector.addresses;
}

std::vector<std::byte> noise(size_t bytes, unsigned seed) {
  std::vector<std::byte> result(bytes);
  for (std::byte& byte : result) byte = static_cast<std::byte>((seed = seed * 69069 + 1) >> 24);
  return result;
}

std::vector<std::byte> encoded(const Layout& layout) {
  std::vector<std::byte> bytes;
  encode_layout(layout, bytes);
  return bytes;
}

// RapidCheck tries 100 cases of a property.
void check_often(void (*property)()) {
  EXPECT_TRUE(rc::check([property] {
    for (int round = 0; round < 10; ++round) property();
  }));
}

TEST(Layout, SizeBoundsAndShapeAgreeWithTheModel) {
  check_often([] {
    const Sample sample = pick_sample(3);
    const Addresses& model = sample.model;
    RC_ASSERT(sample.pattern.size() == model.size());
    if (model.empty()) return;
    RC_ASSERT(sample.pattern.low() == *std::min_element(model.begin(), model.end()));
    RC_ASSERT(sample.pattern.high() == *std::max_element(model.begin(), model.end()) + 1);
    size_t runs = 1;
    bool ascends = true;
    for (size_t index = 1; index < model.size(); ++index) {
      runs += model[index] != model[index - 1] + 1 ? 1 : 0;
      ascends &= model[index] > model[index - 1];
    }
    RC_ASSERT((runs == 1) == (sample.pattern.node() == nullptr));
    RC_ASSERT(shape_of(sample.pattern).runs >= runs);
    RC_ASSERT(shape_of(sample.pattern).is_ascending == ascends);
  });
}

TEST(Layout, AnyPartOfTheStreamPacksUnpacksAndWalksAsTheModelDoes) {
  check_often([] {
    const Sample sample = pick_sample(3);
    const Layout layout(sample.pattern, pick_stride(sample.pattern));
    const Addresses all = repeat_model(sample.model, pick(1, 6), layout.extent());
    if (all.empty()) return;
    const int offset = pick(0, static_cast<int>(all.size()));
    const int bytes = pick(0, static_cast<int>(all.size()) - offset);
    const Addresses part(all.begin() + offset, all.begin() + offset + bytes);
    RC_ASSERT(walked(layout, offset, bytes) == part);

    const int64_t low = *std::min_element(all.begin(), all.end());
    std::vector<std::byte> memory = noise(*std::max_element(all.begin(), all.end()) - low + 1, 1);
    std::vector<std::byte> stream(bytes), expected_stream;
    layout.pack(displace(memory.data(), -low), offset, stream);
    for (const int64_t address : part) expected_stream.push_back(memory[address - low]);
    const bool packs = stream == expected_stream;
    RC_ASSERT(packs);

    stream = noise(bytes, 2);
    std::vector<std::byte> expected_memory = memory;
    for (int index = 0; index < bytes; ++index) expected_memory[part[index] - low] = stream[index];
    layout.unpack(displace(memory.data(), -low), offset, stream);
    const bool unpacks = memory == expected_memory;
    RC_ASSERT(unpacks);
  });
}

TEST(Layout, SurvivesEncodingAndStaysConsistentWhenTheBytesAreDamaged) {
  check_often([] {
    const Sample sample = pick_sample(3);
    const Layout layout(sample.pattern, pick_stride(sample.pattern));
    std::vector<std::byte> bytes = encoded(layout);
    const Ref<const Layout> copy = decode_layout(bytes);
    RC_ASSERT(copy->extent() == layout.extent());
    RC_ASSERT(walked(*copy, 0, copy->size()) == sample.model);

    const int place = pick(0, static_cast<int>(bytes.size()) - 1);
    RC_ASSERT_THROWS_AS(decode_layout(std::span(bytes).first(place)), Error);
    bytes[place] = static_cast<std::byte>(pick(0, 255));
    try {
      const Ref<const Layout> damaged = decode_layout(bytes);
      const Addresses some = walked(*damaged, 0, std::min<size_t>(damaged->size(), 1000));
      RC_ASSERT(std::all_of(some.begin(), some.end(), [&](int64_t address) {
        return address >= damaged->pattern().low() && address < damaged->pattern().high();
      }));
    } catch (const Error& error) {
      RC_ASSERT(error.fault() == Fault::protocol);
    }
  });
}

Pattern with_a_byte_before(const Pattern& pattern) {
  PatternList list;
  list.append(Pattern::run(1));
  list.append(pattern.shifted(2));
  return std::move(list).finish();
}

TEST(Layout, ATreeThatDoublesFiftyTimesIsSmallAndQuickToSeek) {
  Pattern pattern = Pattern::run(2);
  for (int level = 0; level < 50; ++level) {
    PatternList list;
    list.append(pattern);
    list.append(with_a_byte_before(pattern).shifted(pattern.high() + 1));
    pattern = std::move(list).finish();
  }
  const std::vector<std::byte> bytes = encoded(Layout(pattern, pattern.high()));
  EXPECT_LT(bytes.size(), 2000U);
  const Ref<const Layout> layout = decode_layout(bytes);
  EXPECT_EQ(walked(*layout, layout->size() - 1, 1), Addresses{pattern.high() - 1});
}

TEST(Layout, OverflowAndExcessiveDepthAreRefused) {
  const Pattern huge = Pattern::run(size_t{1} << 62);
  EXPECT_THROW(huge.repeated(2, 0), Error);
  EXPECT_THROW(huge.shifted(int64_t{1} << 62), Error);
  EXPECT_THROW(Pattern::run(1).repeated(3, INT64_MAX / 2 + 1), Error);
  Pattern deep = Pattern::run(2);
  for (int level = 0; level < Pattern::max_depth; ++level) deep = with_a_byte_before(deep);
  EXPECT_THROW(with_a_byte_before(deep), Error);
}

}  // namespace
}  // namespace plumb
