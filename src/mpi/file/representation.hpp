#pragma once

#include <memory>

#include "src/mpi/datatype/datatype.hpp"

namespace plumb::mpi {

// The application's side of a data access.
struct UserData {
  void* address = nullptr;
  int64_t count = 0;
  Ref<Datatype> type;
  Buffer buffer;
};

// Converts one access's data to or from a file's representation, a piece at a time and in order.
// Each call converts as much as fits its span, and returns how many of the span's bytes that was.
class Converter {
 public:
  virtual ~Converter() = default;
  virtual size_t encode(std::span<std::byte> into) = 0;
  virtual size_t decode(std::span<const std::byte> from) = 0;
  // How much of the application's data has been converted.
  virtual size_t native_bytes() const = 0;
};

// How data are stored in a file.
class Representation : public Counted {
 public:
  // No scalar is larger in a file, so that one always fits a staging buffer.
  static constexpr int64_t max_scalar_bytes = 65536;

  // Raises MPI_ERR_UNSUPPORTED_DATAREP for an unknown name.
  static Ref<Representation> find(std::string_view name);

  const std::string& name() const { return name_; }
  // The file holds the very bytes that memory does.
  virtual bool is_native() const { return false; }
  virtual bool calls_application() const { return false; }
  // The datatype as its constructors would have made it from this representation's scalars.
  TypeMap map_in_file(const Datatype& type);
  virtual size_t size_in_file(const Datatype& type) { return map_in_file(type).pattern.size(); }
  // `data` must outlive it.
  virtual std::unique_ptr<Converter> converter(const UserData& data) = 0;
  virtual size_t scalar_bytes(const Datatype& scalar) = 0;

 protected:
  explicit Representation(std::string_view name) : name_(name) {}

 private:
  std::string name_;
};

}  // namespace plumb::mpi
