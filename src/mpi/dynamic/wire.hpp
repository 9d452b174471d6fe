#pragma once

#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "device/core/error.hpp"

namespace plumb::mpi {

// Plain values, one after another, for another process of the same build and byte order.
class WireWriter {
 public:
  template <class T>
  WireWriter& value(const T& item) {
    static_assert(std::has_unique_object_representations_v<T>, "padding would be sent");
    bytes_.append(reinterpret_cast<const char*>(&item), sizeof item);
    return *this;
  }
  template <class T>
  WireWriter& array(const std::vector<T>& items) {
    value(uint64_t{items.size()});
    for (const T& item : items) value(item);
    return *this;
  }
  WireWriter& text(std::string_view characters) {
    value(uint64_t{characters.size()});
    bytes_ += characters;
    return *this;
  }
  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

// Throws Fault::protocol rather than read past the end.
class WireReader {
 public:
  explicit WireReader(std::string bytes) : bytes_(std::move(bytes)) {}

  template <class T>
  T value() {
    require(1, sizeof(T));
    T item;
    std::memcpy(&item, bytes_.data() + offset_, sizeof item);
    offset_ += sizeof item;
    return item;
  }
  template <class T>
  std::vector<T> array() {
    const auto count = value<uint64_t>();
    require(count, sizeof(T));
    std::vector<T> items(count);
    for (T& item : items) item = value<T>();
    return items;
  }
  std::string text() {
    const std::vector<char> characters = array<char>();
    return {characters.begin(), characters.end()};
  }

 private:
  void require(uint64_t count, size_t each) const {
    if (count > (bytes_.size() - offset_) / each)
      fail(Fault::protocol, "the other group's description of itself is cut short");
  }

  std::string bytes_;
  size_t offset_ = 0;
};

}  // namespace plumb::mpi
