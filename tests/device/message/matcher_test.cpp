#include "device/message/matcher.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <list>
#include <random>

namespace plumb::test {
namespace {

bool takes(const Envelope& pattern, const Envelope& message) {
  return pattern.context == message.context &&
         (pattern.source == any_source || pattern.source == message.source) &&
         (pattern.tag == any_tag || pattern.tag == message.tag);
}

TEST(Matcher, AgreesWithTwoPlainQueues) {
  for (uint64_t seed = 1; seed <= 100; ++seed) {
    std::mt19937_64 random(seed);
    Matcher matcher;
    std::list<Posted> receives;
    std::list<Message> messages;
    for (int step = 0; step < 400; ++step) {
      const bool is_receive = random() % 2 == 0;
      const int wild = is_receive && static_cast<uint64_t>(step) > seed ? 1 : 0;
      const Envelope envelope{{1, 0, random() % 6},
                              static_cast<int>(random() % (3 + wild)) - wild,
                              static_cast<int>(random() % (3 + wild)) - wild};
      if (is_receive) {
        const auto expected = std::find_if(messages.begin(), messages.end(), [&](Message& message) {
          return takes(envelope, message.envelope());
        });
        ASSERT_EQ(matcher.find_message(envelope),
                  expected == messages.end() ? nullptr : &*expected);
        if (expected == messages.end()) {
          receives.emplace_back().key = envelope;
          matcher.post(receives.back());
        } else {
          matcher.unpark(*expected);
          messages.erase(expected);
        }
        continue;
      }
      const auto expected = std::find_if(receives.begin(), receives.end(), [&](Posted& posted) {
        return takes(posted.key, envelope);
      });
      ASSERT_EQ(matcher.find_receive(envelope), expected == receives.end() ? nullptr : &*expected);
      if (expected == receives.end()) {
        messages.emplace_back().exact.key = envelope;
        matcher.park(messages.back());
      } else {
        matcher.withdraw(*expected);
        receives.erase(expected);
      }
    }
  }
}

}  // namespace
}  // namespace plumb::test
