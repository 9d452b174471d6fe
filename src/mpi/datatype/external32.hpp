#pragma once

#include "device/core/text.hpp"
#include "src/mpi/datatype/scalars.hpp"

namespace plumb::mpi {

// Fortran programs spell the standard's three names in capitals, which other libraries accept.
inline std::string usual_spelling(std::string_view datarep) {
  const bool is_standard = datarep == "NATIVE" || datarep == "INTERNAL" || datarep == "EXTERNAL32";
  return is_standard ? lower_case(datarep) : std::string(datarep);
}

// Converts a buffer to or from external32, a piece at a time and in order. Each call converts the
// whole scalars that fit its span, and returns how many of the span's bytes that was.
class External32 {
 public:
  // `buffer` holds `count` elements of `type`.
  External32(const Buffer& buffer, const Datatype& type, int64_t count)
      : buffer_(buffer), cursor_(type, count) {}

  size_t encode(std::span<std::byte> into);
  size_t decode(std::span<const std::byte> from);
  // How much of the buffer's packed stream has been converted.
  size_t native_bytes() const { return native_bytes_; }

 private:
  template <class Convert>
  size_t in_batches(size_t room, Convert convert);

  Buffer buffer_;
  ScalarCursor cursor_;
  size_t native_bytes_ = 0;
};

}  // namespace plumb::mpi
