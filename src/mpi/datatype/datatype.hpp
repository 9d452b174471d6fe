#pragma once

#include <vector>

#include "device/data/buffer.hpp"
#include "src/mpi/attribute/attributes.hpp"
#include "src/mpi/base/argument.hpp"
#include "src/mpi/datatype/primitive.hpp"
#include "src/mpi/datatype/signature.hpp"
#include "src/mpi/datatype/type_map.hpp"

// This folder builds datatypes, describes them, and packs with them.
namespace plumb::mpi {

class Datatype;

// A constructor's arguments, arranged as MPI_Type_get_contents gives those of a classic form.
struct Contents {
  int combiner = MPI_COMBINER_NAMED;
  std::vector<int64_t> integers;
  std::vector<int64_t> addresses;
  std::vector<Ref<Datatype>> types;
  CountForm form = CountForm::classic;
};

class Datatype final : public Annotated {
 public:
  static constexpr Kind own_kind = Kind::datatype;
  // Constructors applied one to the result of another.
  static constexpr int max_depth = 1024;

  // A stretch of the type signature.
  struct Part {
    const Datatype* type;
    int64_t count;
  };

  // A predefined scalar; `identity` tells it from the others in signatures.
  Datatype(Primitive primitive, uint64_t identity);
  // A predefined pair.
  Datatype(Primitive primitive, Datatype& value, Datatype& location);
  // MPI_LB or MPI_UB.
  explicit Datatype(const Bounds& marker);
  // A derived type, from arguments that have been checked. Raises on overflow and past `max_depth`.
  explicit Datatype(Contents contents);
  // The same type map and state under another description, without the name and attributes.
  Datatype(const Datatype& original, Contents contents);

  const Layout& layout() const { return *layout_; }
  size_t size() const { return layout_->size(); }
  int64_t extent() const { return layout_->extent(); }
  const Bounds& bounds() const { return bounds_; }
  TypeMap type_map() const { return {layout_->pattern(), bounds_}; }
  const Contents& contents() const { return contents_; }
  // Named, or made by MPI_Type_create_f90_*: the application neither owns nor frees it.
  bool is_permanent() const { return contents_.types.empty() && !is_struct(); }
  bool is_committed() const { return committed_; }
  void commit();

  // The one predefined type that all its data are of, be that a pair; otherwise null.
  Datatype* basic() const { return signature_.basic; }
  // What `basic()` is to a reduction. Where there is none, it admits only replace and no_op.
  const Primitive& primitive() const { return signature_.primitive; }
  bool admits(Operator op) const { return (primitive().ops & op_set(op)) != 0; }
  // Of `count` elements. MPI_2INT hashes as two MPI_INT; MPI_BYTE and MPI_PACKED only as
  // themselves.
  SignatureHash signature(uint64_t count) const { return signature_.hash.repeated(count); }

  // The one predefined scalar that the signature repeats. If it is null, `parts` gives the rest.
  const Datatype* scalar() const { return signature_.scalar; }
  const std::vector<Part>& parts() const { return signature_.parts; }
  // The signature's length, and the size in external32.
  int64_t scalars() const { return signature_.scalars; }
  int64_t external_size() const { return signature_.external_size; }

  // `count` elements at `address`, for communication. The datatype must outlive the result. Raises
  // for an uncommitted type, an overflowing size, MPI_IN_PLACE, and a null address that is not
  // MPI_BOTTOM with absolute displacements.
  Buffer buffer(const void* address, int64_t count, const char* argument = "buf") const {
    if (is_plain(address, count)) [[likely]]
      return {address, static_cast<size_t>(count) * plain_size_};
    if (!usual_ || reinterpret_cast<uintptr_t>(address) <= 1 || count > INT32_MAX) [[unlikely]]
      check_unusual_buffer(address, count, argument);
    return {address, static_cast<size_t>(count), *layout_};
  }
  // Whether those elements need no check, and are just the bytes from `address` on.
  bool is_plain(const void* address, int64_t count) const {
    return plain_size_ != 0 && reinterpret_cast<uintptr_t>(address) > 1 &&
           static_cast<uint64_t>(count) <= INT32_MAX;
  }
  size_t plain_size() const { return plain_size_; }
  // The checks of `buffer` that need no address. Returns the packed size.
  size_t checked_bytes(int64_t count) const;

 private:
  // The types that it points at are predefined, or owned through `contents_`.
  struct Signature {
    Primitive primitive{.ops = op_set(Operator::replace, Operator::no_op)};
    Datatype* basic = nullptr;
    const Datatype* scalar = nullptr;
    std::vector<Part> parts;
    int64_t scalars = 0;
    int64_t external_size = 0;
    SignatureHash hash;
  };

  bool is_struct() const { return contents_.combiner == MPI_COMBINER_STRUCT; }
  void set_map(const TypeMap& map);
  void set_signature(std::vector<Part> parts);
  void set_depth();
  void check_unusual_buffer(const void* address, int64_t count, const char* argument) const;

  Ref<const Layout> layout_;
  // Committed, and so small that no int count of it overflows.
  bool usual_ = false;
  bool committed_ = false;
  int depth_ = 0;
  // The size of a usual type that has no gap before, in or after its data; else 0.
  uint32_t plain_size_ = 0;
  Signature signature_;
  Bounds bounds_;
  Contents contents_;
};

// A new handle to an equal type, which the application frees; a permanent type's own handle.
DatatypeHandle publish_equivalent(const Datatype& type);

// For messages: its name, or "a derived datatype".
std::string describe(const Datatype& type);

}  // namespace plumb::mpi
