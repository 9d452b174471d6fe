#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <set>

#include "device/connection/rank_map.hpp"
#include "device/context/lease.hpp"
#include "device/core/error.hpp"

namespace plumb::test {
namespace {

int pick(int least, int beyond) { return *rc::gen::resize(100, rc::gen::inRange(least, beyond)); }

// Distinct numbers below `bound`: a progression, perhaps with two of them swapped.
std::vector<int> distinct_numbers(int bound) {
  const int stride = pick(1, 5) * (pick(0, 2) ? 1 : -1);
  std::vector<int> values;
  for (int value = pick(0, bound), left = pick(1, 40); value >= 0 && value < bound && left-- > 0;
       value += stride)
    values.push_back(value);
  const int size = static_cast<int>(values.size());
  if (pick(0, 2)) std::swap(values[pick(0, size)], values[pick(0, size)]);
  return values;
}

void expect_like(const RankMap& map, const std::vector<int>& model) {
  RC_ASSERT(map.size() == static_cast<int>(model.size()));
  for (int rank = 0; rank < map.size(); ++rank) RC_ASSERT(map[rank] == model[rank]);
  for (int value = -2; value < 102; ++value) {
    const auto found = std::find(model.begin(), model.end(), value);
    RC_ASSERT(map.find(value) == (found == model.end() ? -1 : found - model.begin()));
  }
  RC_ASSERT(map == RankMap(model));
}

TEST(RankMap, BehavesLikeAnArrayAlsoAfterSelecting) {
  EXPECT_TRUE(rc::check([] {
    const std::vector<int> model = distinct_numbers(100);
    const std::vector<int> ranks = distinct_numbers(static_cast<int>(model.size()));
    std::vector<int> selected = ranks;
    for (int& value : selected) value = model[value];
    expect_like(RankMap(model), model);
    expect_like(RankMap(model).select(RankMap(ranks)), selected);
  }));
}

TEST(RankMap, KeepsAProgressionCompact) {
  EXPECT_TRUE(RankMap(std::vector<int>{9, 6, 3}).is_strided());
  EXPECT_FALSE(RankMap(std::vector<int>{9, 6, 4}).is_strided());
}

TEST(Lease, NoIdIsGivenTwiceInAnyFamilyTree) {
  EXPECT_TRUE(rc::check([] {
    const uint32_t limit = pick(0, 2) ? pick(1, 4) : 1 << 20;
    Issuer issuer(1, 0);
    std::vector<Lease> leases = {Lease(issuer.issue_grant(), limit)};
    std::set<uint64_t> serials = {0};
    for (int step = 0; step < 300; ++step) {
      const int count = static_cast<int>(leases.size());
      Lease& parent = leases[pick(0, 3) ? pick(0, std::min(count, 4)) : count - 1];
      const uint32_t children = Lease::refill_size(0, limit);
      if (parent.empty()) parent = Lease(issuer.issue(children), children);
      const Grant grant = parent.take();
      RC_ASSERT(grant.context.channel() == Channel::user);
      RC_ASSERT(serials.insert(grant.context.serial).second);
      leases.emplace_back(grant, limit);
    }
  }));
}

TEST(Lease, RunningOutOfSerialsIsAnError) {
  Issuer issuer(1, 0, Lease::ids_in_grant(Lease::full_depth) + 5);
  issuer.issue(1);
  EXPECT_THROW(issuer.issue(1), Error);
}

}  // namespace
}  // namespace plumb::test
