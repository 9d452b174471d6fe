#include "device/message/copy_chooser.hpp"

#include <gtest/gtest.h>

namespace plumb::test {
namespace {

int streams_among(CopyChooser& chooser, int messages, size_t bytes, int64_t stream_nanoseconds) {
  int streams = 0;
  for (int message = 0; message < messages; ++message) {
    const CopyChooser::Way way = chooser.choose(bytes);
    chooser.learn(bytes, way, way == CopyChooser::stream ? stream_nanoseconds : 1000);
    streams += way == CopyChooser::stream ? 1 : 0;
  }
  return streams;
}

TEST(CopyChooser, SettlesOnTheFasterWayForEachSizeAndFollowsAChange) {
  CopyChooser chooser;
  EXPECT_GT(streams_among(chooser, 1000, 1 << 16, 700), 950);
  EXPECT_LT(streams_among(chooser, 1000, 1 << 22, 1500), 50);
  EXPECT_GT(streams_among(chooser, 1000, 1 << 22, 700), 890);
  EXPECT_LT(streams_among(chooser, 1000, 1 << 16, 1500), 50);
}

}  // namespace
}  // namespace plumb::test
