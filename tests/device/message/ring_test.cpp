#include "device/transport/shm/ring.hpp"

#include <gtest/gtest.h>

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

}  // namespace
}  // namespace plumb::test
