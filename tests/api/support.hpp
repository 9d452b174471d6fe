#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <plumb/device.hpp>

namespace plumb::v1::test {

enum class Form { blocking, nonblocking, persistent };
inline constexpr Form all_forms[] = {Form::blocking, Form::nonblocking, Form::persistent};

// Runs a Call or a Transfer to its end.
template <class Operation>
Status perform(Geometry& geometry, Form form, const Operation& operation) {
  if (form == Form::nonblocking) return geometry.start(operation).wait();
  if (form == Form::persistent) {
    Request request = geometry.prepare(operation);
    request.start();
    return request.wait();
  }
  if constexpr (std::is_same_v<Operation, Transfer>) return geometry.run(operation);
  geometry.run(operation);
  return {};
}

template <class Body>
testing::AssertionResult fails_with(Error::Kind kind, std::string_view words, Body body) {
  try {
    body();
  } catch (const Error& error) {
    if (error.kind() == kind && std::string_view(error.what()).find(words) != words.npos)
      return testing::AssertionSuccess();
    return testing::AssertionFailure()
           << "it threw kind " << static_cast<int>(error.kind()) << ": " << error.what();
  }
  return testing::AssertionFailure() << "it threw nothing";
}

}  // namespace plumb::v1::test

#define EXPECT_ERROR(kind, words, ...) \
  EXPECT_TRUE(                         \
      plumb::v1::test::fails_with(plumb::v1::Error::Kind::kind, words, [&] { __VA_ARGS__; }))
#define EXPECT_REFUSED(words, ...) EXPECT_ERROR(invalid_argument, words, __VA_ARGS__)
