#include "device/platform/occupancy.hpp"

#include <gtest/gtest.h>

#include <random>
#include <thread>

namespace plumb::test {
namespace {

constexpr size_t blocks = 200;

TEST(Occupancy, GivesTheLowestRunThatIsFree) {
  Occupancy::Word words[Occupancy::words_for(blocks)] = {};
  const Occupancy occupancy(words);
  std::string model(blocks, '.');
  std::vector<std::pair<size_t, size_t>> held;
  std::mt19937 random(1);
  for (int turn = 0; turn < 5000; ++turn) {
    const size_t count = 1 + random() % (1 << random() % 8);
    const size_t from = random() % 3;
    const size_t first = occupancy.claim(from, blocks, count);
    ASSERT_EQ(first, model.find(std::string(count, '.'), from));
    if (first != Occupancy::none) {
      model.replace(first, count, count, 'x');
      held.emplace_back(first, count);
    } else if (!held.empty()) {
      std::swap(held[random() % held.size()], held.back());
      occupancy.release(held.back().first, held.back().second);
      model.replace(held.back().first, held.back().second, held.back().second, '.');
      held.pop_back();
    }
  }
}

TEST(Occupancy, NeverGivesABlockToTwoThreads) {
  Occupancy::Word words[Occupancy::words_for(blocks)] = {};
  std::array<int, blocks> owners{};
  std::atomic<int> claims = 0;
  const auto churn = [&](int owner) {
    const Occupancy occupancy(words);
    for (size_t turn = 0; turn < 20000; ++turn) {
      const size_t count = 1 + turn * owner % 90;
      const size_t first = occupancy.claim(0, blocks, count);
      if (first == Occupancy::none) continue;
      claims.fetch_add(1, std::memory_order_relaxed);
      std::fill_n(&owners[first], count, owner);
      ASSERT_EQ(std::count(&owners[first], &owners[first] + count, owner), count);
      occupancy.release(first, count);
    }
  };
  std::thread other(churn, 7);
  churn(11);
  other.join();
  EXPECT_GT(claims, 0);
  for (const Occupancy::Word& word : words) EXPECT_EQ(word, 0);
}

}  // namespace
}  // namespace plumb::test
