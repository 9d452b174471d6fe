#pragma once

#include <string>
#include <string_view>

#include "device/core/error.hpp"

// Collections, and the reports that ranks send each other, are made of variable-length unsigned
// numbers, and of texts that follow their length. A type lists its fields once, in a function that
// takes either of these two.
namespace plumb {

class FieldWriter {
 public:
  explicit FieldWriter(std::string& into) : into_(into) {}

  template <class T>
  void number(const char* /*name*/, const T& field, uint64_t /*most*/ = 0) {
    auto value = static_cast<uint64_t>(field);
    for (; value >= 0x80; value >>= 7) into_.push_back(static_cast<char>(value | 0x80));
    into_.push_back(static_cast<char>(value));
  }
  void text(const char* name, std::string_view field, uint64_t /*most*/ = 0) {
    number(name, field.size());
    into_.append(field);
  }
  // `fields(item)` lists the fields of one.
  template <class Items, class Fields>
  void list(const char* name, const Items& items, Fields fields) {
    number(name, items.size());
    for (const auto& item : items) fields(item);
  }

 private:
  std::string& into_;
};

// A text may be read as a view of the input. Throws Fault::protocol.
class FieldReader {
 public:
  explicit FieldReader(std::string_view bytes) : rest_(bytes) {}

  template <class T>
  void number(const char* name, T& field, uint64_t most = UINT64_MAX) {
    const uint64_t value = next(name);
    if (value > most) fail(Fault::protocol, "{} is {}, past the limit of {}", name, value, most);
    field = static_cast<T>(value);
  }
  template <class Text>
  void text(const char* name, Text& field, uint64_t most = UINT64_MAX) {
    size_t length = 0;
    number(name, length, most);
    if (length > rest_.size()) cut_short(name);
    field = rest_.substr(0, length);
    rest_.remove_prefix(length);
  }
  template <class Items, class Fields>
  void list(const char* name, Items& items, Fields fields) {
    for (uint64_t left = next(name); left > 0; --left) fields(items.emplace_back());
  }
  std::string_view rest() const { return rest_; }

 private:
  [[noreturn]] static void cut_short(const char* name) {
    fail(Fault::protocol, "it is truncated, at {}", name);
  }

  uint64_t next(const char* name) {
    uint64_t value = 0;
    for (int shift = 0;; shift += 7) {
      if (rest_.empty()) cut_short(name);
      const uint64_t byte = static_cast<unsigned char>(rest_.front());
      rest_.remove_prefix(1);
      if (shift == 63 && byte > 1) fail(Fault::protocol, "{} has more than 64 bits", name);
      value |= (byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
  }

  std::string_view rest_;
};

}  // namespace plumb
