#include "device/transport/shm/ring.hpp"

#include <gtest/gtest.h>

#include <memory>
#include <thread>
#include <vector>

namespace plumb::test {
namespace {

std::vector<std::byte> payload_of(uint32_t number, size_t most) {
  return std::vector<std::byte>(number * 37 % (most + 1), static_cast<std::byte>(number));
}

TEST(Ring, CarriesEveryLengthInOrderBetweenThreads) {
  constexpr RingShape shape{8, 1024};
  constexpr uint32_t packets = 3000;
  alignas(128) std::byte memory[2048] = {};
  ASSERT_LE(shape.total_bytes(), sizeof memory);
  std::thread writing([&] {
    RingWriter writer(memory, shape);
    for (uint32_t number = 0; number < packets; ++number) {
      const std::vector<std::byte> payload = payload_of(number, shape.max_payload());
      const Header header{number % 256, static_cast<uint32_t>(payload.size()), {1, 2, number}};
      while (!writer.try_write(header, {payload.data(), payload.size()})) std::this_thread::yield();
    }
  });
  RingReader reader(memory, shape);
  for (uint32_t number = 0; number < packets; ++number) {
    while (!reader.next()) std::this_thread::yield();
    const Packet packet = reader.packet_in(*reader.next());
    EXPECT_EQ(packet.header.kind, number % 256);
    EXPECT_EQ(packet.header.context.serial, number);
    EXPECT_EQ(std::vector(packet.payload, packet.payload + packet.header.length),
              payload_of(number, shape.max_payload()));
    reader.pop(packet.header.length);
  }
  writing.join();
  EXPECT_EQ(reader.next(), nullptr);
}

// The first turns of each size try both kinds of store.
TEST(Ring, CarriesLongPayloadsWithAndWithoutGaps) {
  constexpr RingShape shape{8, 128 << 10};
  std::vector<Cell> memory(shape.total_bytes() / sizeof(Cell) + 2);
  void* start = memory.data();
  size_t space = memory.size() * sizeof(Cell);
  auto* aligned = static_cast<std::byte*>(std::align(128, shape.total_bytes(), start, space));
  RingWriter writer(aligned, shape);
  RingReader reader(aligned, shape);
  std::vector<std::byte> source(2 * shape.max_payload());
  for (size_t index = 0; index < source.size(); ++index)
    source[index] = static_cast<std::byte>(index % 251);
  const Ref<Layout> gaps = make_ref<Layout>(Pattern::run(7), 9);
  for (uint32_t number = 0; number < 200; ++number) {
    const uint32_t length = 2000 + number * 1531 % 30000;
    const Buffer whole = number % 2 ? Buffer(source.data(), source.size() / 9, *gaps)
                                    : Buffer(source.data(), source.size());
    const Buffer payload = whole.slice(number, length);
    std::vector<std::byte> expected(length);
    payload.pack(0, expected);
    ASSERT_TRUE(writer.try_write({1, length}, payload));
    const std::byte* arrived = reader.payload_in(*reader.next());
    ASSERT_TRUE(std::vector(arrived, arrived + length) == expected) << number;
    reader.pop(length);
  }
}

TEST(Ring, TakesAllThatItPromisedRoomFor) {
  constexpr RingShape shape{8, 1024};
  alignas(128) std::byte memory[2048] = {};
  const std::byte source[256] = {};
  RingWriter writer(memory, shape);
  RingReader reader(memory, shape);
  int promises = 0;
  for (uint32_t number = 0; number < 500; ++number) {
    const uint32_t packets = 1 + number % 5;
    const uint32_t length = 1 + number * 37 % 256;
    if (writer.has_room_for(packets, size_t{packets} * length)) {
      ++promises;
      for (uint32_t sent = 0; sent < packets; ++sent)
        ASSERT_TRUE(writer.try_write({1, length}, {source, length})) << number;
    } else {
      while (const Cell* cell = reader.next()) reader.pop(cell->length);
    }
  }
  EXPECT_GT(promises, 100);
}

}  // namespace
}  // namespace plumb::test
