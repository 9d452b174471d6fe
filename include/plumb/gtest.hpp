// A GoogleTest fixture that fails a test which leaks an MPI object, and names the line that made
// it.
#pragma once

#include <gtest/gtest.h>

#include <string>

#include "plumb/audit.h"

namespace plumb {

// It looks in its destructor, so what a derived fixture frees, or its members do, is no leak.
class LeakFreeTest : public testing::Test {
 protected:
  ~LeakFreeTest() override {
    std::string report(size_t{1} << 16, '\0');
    if (plumb_leaks_since(mark_, &report[0], report.size()) != 0)
      ADD_FAILURE() << "The test leaked:\n" << report.c_str();
  }

 private:
  uint64_t mark_ = plumb_leak_mark();
};

}  // namespace plumb
