#include "src/mpi/datatype/external32.hpp"

#include <algorithm>
#include <bit>

namespace plumb::mpi {
namespace {

static_assert(std::endian::native == std::endian::little);

// A scalar as `words` numbers, each of them big-endian outside.
struct WordFormat {
  explicit WordFormat(const Primitive& primitive) {
    const Element element = primitive.element;
    words = element >= Element::complex_float16 && element <= Element::complex_float128 ? 2 : 1;
    native = size_of(element) / words;
    external = primitive.external_bytes / words;
    is_long_double = element == Element::long_double || element == Element::complex_long_double;
    is_signed = element == Element::int64;
  }

  // A word that is narrower outside keeps its low bytes.
  void encode(const std::byte* from, std::byte* to) const {
    Float128 quadruple = 0;
    if (is_long_double) {
      long double value = 0;
      std::memcpy(&value, from, sizeof value);
      quadruple = value;
      from = reinterpret_cast<const std::byte*>(&quadruple);
    }
    std::reverse_copy(from, from + external, to);
  }

  void decode(const std::byte* from, std::byte* to) const {
    std::reverse_copy(from, from + external, to);
    if (is_long_double) {
      Float128 quadruple = 0;
      std::memcpy(&quadruple, to, sizeof quadruple);
      const auto value = static_cast<long double>(quadruple);
      constexpr size_t significant = __LDBL_MANT_DIG__ == 64 ? 10 : sizeof value;
      std::memset(to, 0, sizeof value);
      std::memcpy(to, &value, significant);
    } else if (native > external) {
      const bool negative = is_signed && from[0] >= std::byte{0x80};
      std::memset(to + external, negative ? 0xff : 0, native - external);
    }
  }

  size_t words;
  size_t native;
  size_t external;
  bool is_long_double;
  bool is_signed;
};

}  // namespace

// Calls `convert(format, stage, done)` for each batch of scalars: `stage` is room for their native
// form, and `done` the external bytes before them.
template <class Convert>
size_t External32::in_batches(size_t room, Convert convert) {
  std::byte stage[4096];
  size_t done = 0;
  while (!cursor_.at_end()) {
    const Datatype& scalar = *cursor_.run().type;
    const size_t count =
        std::min({static_cast<size_t>(cursor_.run().count), sizeof stage / scalar.size(),
                  (room - done) / scalar.external_size()});
    if (count == 0) break;
    convert(WordFormat(scalar.primitive()), std::span(stage, count * scalar.size()), done);
    native_bytes_ += count * scalar.size();
    done += count * scalar.external_size();
    cursor_.advance(static_cast<int64_t>(count));
  }
  return done;
}

size_t External32::encode(std::span<std::byte> into) {
  return in_batches(into.size(), [&](WordFormat format, std::span<std::byte> stage, size_t done) {
    buffer_.pack(native_bytes_, stage);
    for (size_t at = 0; at < stage.size(); at += format.native, done += format.external)
      format.encode(&stage[at], &into[done]);
  });
}

size_t External32::decode(std::span<const std::byte> from) {
  return in_batches(from.size(), [&](WordFormat format, std::span<std::byte> stage, size_t done) {
    for (size_t at = 0; at < stage.size(); at += format.native, done += format.external)
      format.decode(&from[done], &stage[at]);
    buffer_.unpack(native_bytes_, stage);
  });
}

}  // namespace plumb::mpi
