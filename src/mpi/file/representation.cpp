#include "src/mpi/file/representation.hpp"

#include <map>

#include "device/core/error.hpp"
#include "device/core/text.hpp"
#include "src/mpi/datatype/combiners.hpp"
#include "src/mpi/datatype/external32.hpp"
#include "src/mpi/file/api.hpp"
#include "src/mpi/runtime/chapter.hpp"

namespace plumb::mpi {
namespace {

class NativeRepresentation final : public Representation {
 public:
  explicit NativeRepresentation(std::string_view name) : Representation(name) {}

 private:
  struct Packer final : Converter {
    explicit Packer(const Buffer& data) : buffer(data) {}
    size_t encode(std::span<std::byte> into) override {
      buffer.pack(std::exchange(done, done + into.size()), into);
      return into.size();
    }
    size_t decode(std::span<const std::byte> from) override {
      buffer.unpack(std::exchange(done, done + from.size()), from);
      return from.size();
    }
    size_t native_bytes() const override { return done; }

    Buffer buffer;
    size_t done = 0;
  };

  bool is_native() const override { return true; }
  size_t size_in_file(const Datatype& type) override { return type.size(); }
  size_t scalar_bytes(const Datatype& scalar) override { return scalar.size(); }
  std::unique_ptr<Converter> converter(const UserData& data) override {
    return std::make_unique<Packer>(data.buffer);
  }
};

class External32Representation final : public Representation {
 public:
  External32Representation() : Representation("external32") {}

 private:
  struct Translator final : Converter {
    explicit Translator(const UserData& data) : external(data.buffer, *data.type, data.count) {}
    size_t encode(std::span<std::byte> into) override { return external.encode(into); }
    size_t decode(std::span<const std::byte> from) override { return external.decode(from); }
    size_t native_bytes() const override { return external.native_bytes(); }

    External32 external;
  };

  size_t size_in_file(const Datatype& type) override { return type.external_size(); }
  size_t scalar_bytes(const Datatype& scalar) override { return scalar.external_size(); }
  std::unique_ptr<Converter> converter(const UserData& data) override {
    return std::make_unique<Translator>(data);
  }
};

// What MPI_Register_datarep is given.
struct DatarepCallbacks {
  const Front& front;
  AnyFunction* read;
  AnyFunction* write;
  AnyFunction* extent;
  void* state;
};

// The classic form's count is an int, which it finds in the same register.
using Conversion = int(void* userbuf, uintptr_t datatype, int64_t count, void* filebuf,
                       int64_t position, void* state);
using Extent = int(uintptr_t datatype, int64_t* extent, void* state);

class UserConverter final : public Converter {
 public:
  UserConverter(Representation& representation, DatarepCallbacks callbacks, const UserData& data)
      : representation_(representation),
        callbacks_(callbacks),
        data_(data),
        cursor_(*data.type, data.count) {}

 private:
  struct Portion {
    int64_t scalars = 0;
    size_t native_bytes = 0;
    size_t file_bytes = 0;
  };

  size_t encode(std::span<std::byte> into) override {
    const Portion portion = take(into.size());
    if (callbacks_.write)
      call(callbacks_.write, portion, into.data());
    else
      data_.buffer.pack(native_bytes_, into.first(unconverted_bytes(portion)));
    return finish(portion);
  }

  size_t decode(std::span<const std::byte> from) override {
    const Portion portion = take(from.size());
    if (callbacks_.read)
      call(callbacks_.read, portion, from.data());
    else
      data_.buffer.unpack(native_bytes_, from.first(unconverted_bytes(portion)));
    return finish(portion);
  }

  size_t native_bytes() const override { return native_bytes_; }

  // The next scalars that fit `room` bytes of the file, and an int.
  Portion take(size_t room) {
    Portion portion;
    while (!cursor_.at_end()) {
      const Datatype& scalar = *cursor_.run().type;
      const size_t each = representation_.scalar_bytes(scalar);
      const int64_t count = std::min({cursor_.run().count, INT32_MAX - portion.scalars,
                                      static_cast<int64_t>((room - portion.file_bytes) / each)});
      if (count == 0) break;
      portion.scalars += count;
      portion.native_bytes += count * scalar.size();
      portion.file_bytes += count * each;
      cursor_.advance(count);
    }
    return portion;
  }

  size_t unconverted_bytes(const Portion& portion) const {
    if (portion.native_bytes != portion.file_bytes)
      raise(MPI_ERR_CONVERSION, "datarep \"{}\" changes sizes, but has no conversion function",
            printable(representation_.name()));
    return portion.native_bytes;
  }

  void call(AnyFunction* function, const Portion& portion, const std::byte* file_data) const {
    if (portion.scalars == 0) return;
    const Borrowed type(*data_.type);
    const Unlocked unlocked(library().lock);
    const int code = reinterpret_cast<Conversion*>(function)(
        data_.address, callbacks_.front.c_handle(type.slot()), portion.scalars,
        const_cast<std::byte*>(file_data), position_, callbacks_.state);
    if (code != MPI_SUCCESS)
      raise(MPI_ERR_CONVERSION, "the conversion function of datarep \"{}\" returned {}",
            printable(representation_.name()), code);
  }

  size_t finish(const Portion& portion) {
    position_ += portion.scalars;
    native_bytes_ += portion.native_bytes;
    return portion.file_bytes;
  }

  Representation& representation_;
  DatarepCallbacks callbacks_;
  const UserData& data_;
  ScalarCursor cursor_;
  int64_t position_ = 0;
  size_t native_bytes_ = 0;
};

class UserRepresentation final : public Representation {
 public:
  UserRepresentation(std::string_view name, DatarepCallbacks callbacks)
      : Representation(name), callbacks_(callbacks) {}

  bool calls_application() const override { return true; }

 private:
  size_t scalar_bytes(const Datatype& scalar) override {
    if (const auto known = sizes_.find(&scalar); known != sizes_.end()) return known->second;
    DatatypeHandle handle = publish_equivalent(scalar);
    int64_t extent = 0;
    int code = MPI_SUCCESS;
    {
      const Unlocked unlocked(library().lock);
      code = reinterpret_cast<Extent*>(callbacks_.extent)(callbacks_.front.c_handle(*handle.slot),
                                                          &extent, callbacks_.state);
    }
    if (code != MPI_SUCCESS || extent < 1 || extent > max_scalar_bytes)
      raise(MPI_ERR_CONVERSION,
            "the extent function of datarep \"{}\" returned {} with extent {} for {}; an extent "
            "must be from 1 to {}",
            printable(name()), code, extent, describe(scalar), max_scalar_bytes);
    return sizes_[&scalar] = extent;
  }

  std::unique_ptr<Converter> converter(const UserData& data) override {
    return std::make_unique<UserConverter>(*this, callbacks_, data);
  }

  DatarepCallbacks callbacks_;
  std::map<const Datatype*, size_t> sizes_;
};

class Representations final : public ChapterOf<Representations> {
 public:
  Ref<Representation> find(std::string_view name) {
    if (known_.empty())
      known_ = {make_ref<NativeRepresentation>("native"),
                make_ref<NativeRepresentation>("internal"), make_ref<External32Representation>()};
    for (const Ref<Representation>& known : known_)
      if (known->name() == name) return known;
    return nullptr;
  }
  void add(Ref<Representation> representation) { known_.push_back(std::move(representation)); }

 private:
  std::vector<Ref<Representation>> known_;
};

// Rebuilds a datatype's map. A type that is used many times over is rebuilt once.
class FileMapper {
 public:
  explicit FileMapper(Representation& representation) : representation_(representation) {}

  const TypeMap& map(const Datatype& type) {
    if (const auto known = maps_.find(&type); known != maps_.end()) return known->second;
    return maps_.emplace(&type, type.is_permanent() ? predefined(type) : derived(type))
        .first->second;
  }

 private:
  TypeMap predefined(const Datatype& type) {
    if (type.size() == 0) return type.type_map();
    size_t bytes = 0;
    for (ScalarCursor cursor(type, 1); !cursor.at_end(); cursor.advance(1))
      bytes += representation_.scalar_bytes(*cursor.run().type);
    return TypeMap::scalar(bytes, 1);
  }

  TypeMap derived(const Datatype& type) {
    std::vector<TypeMap> parts;
    for (const Ref<Datatype>& part : type.contents().types) parts.push_back(map(*part));
    return combine(type.contents(), parts);
  }

  Representation& representation_;
  std::map<const Datatype*, TypeMap> maps_;
};

}  // namespace

std::unique_ptr<Chapter> open_representations() { return std::make_unique<Representations>(); }

Ref<Representation> Representation::find(std::string_view name) {
  Ref<Representation> found = Representations::get().find(name);
  if (!found) found = Representations::get().find(usual_spelling(name));
  if (!found)
    raise(MPI_ERR_UNSUPPORTED_DATAREP,
          "datarep \"{}\" is not native, internal, external32 or registered", printable(name));
  return found;
}

TypeMap Representation::map_in_file(const Datatype& type) {
  if (is_native()) return type.type_map();
  try {
    return FileMapper(*this).map(type);
  } catch (const Error& error) {
    raise(MPI_ERR_COUNT, "the datatype is too large in the file: {}", error.what());
  }
}

void api::Register_datarep(const Front& front, std::string_view datarep, AnyFunction* read,
                           AnyFunction* write, AnyFunction* extent, void* extra_state) {
  if (datarep.empty() || std::ssize(datarep) >= front.max_datarep_string)
    raise(MPI_ERR_ARG, "datarep has {} characters, but must have from 1 to {}", datarep.size(),
          front.max_datarep_string - 1);
  if (Representations::get().find(datarep))
    raise(MPI_ERR_DUP_DATAREP, "datarep \"{}\" exists already", printable(datarep));
  if (!extent) raise(MPI_ERR_ARG, "dtype_file_extent_fn is a null pointer");
  Representations::get().add(make_ref<UserRepresentation>(
      datarep, DatarepCallbacks{front, read, write, extent, extra_state}));
}

}  // namespace plumb::mpi
