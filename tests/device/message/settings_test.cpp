#include "device/core/settings.hpp"

#include <gtest/gtest.h>

#include "device/core/error.hpp"
#include "device/core/text.hpp"

namespace plumb::test {
namespace {

TEST(Settings, RefuseBadValuesByName) {
  Settings settings;
  EXPECT_EQ(settings.set("PLUMB_EAGER_LIMIT", " 4k\r").integer("PLUMB_EAGER_LIMIT"), 4096);
  EXPECT_FALSE(settings.set("PLUMB_CROSS_PROCESS_COPY", "Off").flag("PLUMB_CROSS_PROCESS_COPY"));
  for (const char* bad : {"-1", "1G", "12x", "", "99999999999999999999"})
    EXPECT_THROW(settings.set("PLUMB_EAGER_LIMIT", bad), Error) << bad;
  try {
    settings.set("PLUMB_LEESE", "1");
    ADD_FAILURE();
  } catch (const Error& error) {
    EXPECT_STREQ(error.what(), "PLUMB_LEESE is not a setting; did you mean PLUMB_LEASE?");
  }
}

TEST(Amounts, TakeOneSuffixAndNeverWrap) {
  EXPECT_EQ(parse_amount(" 3M\r\n"), uint64_t{3} << 20);
  EXPECT_EQ(parse_amount("17179869183g"), UINT64_MAX << 30);
  for (const char* bad : {"", "k", "-1", "1kk", "1 k", "1t", "17179869184g"})
    EXPECT_FALSE(parse_amount(bad).has_value()) << bad;
}

}  // namespace
}  // namespace plumb::test
