#include "src/api/errors.hpp"

namespace plumb::api {

v1::Error public_error(const Error& error, std::string_view call) {
  static_assert(static_cast<int>(Fault::internal) == static_cast<int>(v1::Error::Kind::internal));
  return {static_cast<v1::Error::Kind>(error.fault()), fmt::format("{}: {}", call, error.what())};
}

v1::Error callback_error(std::string_view what_threw) {
  std::string cause = "something that is no std::exception";
  try {
    throw;
  } catch (const std::exception& error) {
    cause = error.what();
  } catch (...) {
  }
  return {v1::Error::Kind::callback, fmt::format("{} threw: {}", what_threw, cause)};
}

void refuse(const char* call, const char* cause) {
  throw public_error(Error(Fault::invalid_argument, cause), call);
}

}  // namespace plumb::api
