#include "src/mpi/datatype/datatype.hpp"

#include <algorithm>

#include "device/core/error.hpp"
#include "device/core/text.hpp"
#include "src/mpi/datatype/combiners.hpp"

namespace plumb::mpi {
namespace {

size_t alignment_of(Element element) {
  const bool is_complex =
      element >= Element::complex_float16 && element <= Element::complex_float128;
  return size_of(element) / (is_complex ? 2 : 1);
}

}  // namespace

Datatype::Datatype(Primitive primitive, uint64_t identity) : Annotated(own_kind) {
  set_map(TypeMap::scalar(size_of(primitive.element), alignment_of(primitive.element)));
  signature_ = {.primitive = primitive,
                .basic = this,
                .scalar = this,
                .scalars = 1,
                .external_size = primitive.external_bytes,
                .hash = SignatureHash::of_entry(identity)};
  commit();
}

Datatype::Datatype(Primitive primitive, Datatype& value, Datatype& location) : Annotated(own_kind) {
  TypeMapList members;
  members.append(value.type_map());
  members.append(
      location.type_map().shifted(std::max<int64_t>(value.extent(), location.bounds_.alignment)));
  set_map(std::move(members).finish().padded());
  set_signature({{&value, 1}, {&location, 1}});
  signature_.primitive = primitive;
  signature_.basic = this;
  commit();
}

Datatype::Datatype(const Bounds& marker) : Annotated(own_kind) {
  set_map({{}, marker});
  commit();
}

Datatype::Datatype(Contents contents) : Annotated(own_kind), contents_(std::move(contents)) {
  set_depth();
  const std::vector<Ref<Datatype>>& types = contents_.types;
  std::vector<TypeMap> maps;
  maps.reserve(types.size());
  for (const Ref<Datatype>& type : types) maps.push_back(type->type_map());
  try {
    set_map(combine(contents_, maps));
    std::vector<Part> parts;
    for (size_t index = 0; index < types.size(); ++index) {
      if (size() == 0 || types[index]->size() == 0) continue;
      const int64_t count = is_struct() ? contents_.integers[1 + index]
                                        : static_cast<int64_t>(size() / types[index]->size());
      if (count != 0) parts.push_back({types[index].get(), count});
    }
    set_signature(std::move(parts));
  } catch (const Error& error) {
    raise(MPI_ERR_COUNT, "the datatype is too large: {}", error.what());
  }
}

Datatype::Datatype(const Datatype& original, Contents contents)
    : Annotated(own_kind),
      layout_(original.layout_),
      usual_(original.usual_),
      committed_(original.committed_),
      plain_size_(original.plain_size_),
      signature_(original.signature_),
      bounds_(original.bounds_),
      contents_(std::move(contents)) {
  set_depth();
}

void Datatype::set_map(const TypeMap& map) {
  layout_ = make_ref<Layout>(map.pattern, map.extent());
  bounds_ = map.bounds;
}

void Datatype::set_signature(std::vector<Part> parts) {
  if (parts.empty()) return;
  const Signature& first = parts[0].type->signature_;
  signature_.basic = first.basic;
  signature_.scalar = first.scalar;
  for (const Part& part : parts) {
    const Signature& next = part.type->signature_;
    if (next.basic != first.basic) signature_.basic = nullptr;
    if (next.scalar != first.scalar) signature_.scalar = nullptr;
    // Neither sum exceeds the size, which is known to fit.
    signature_.scalars += next.scalars * part.count;
    signature_.external_size += next.external_size * part.count;
    signature_.hash = signature_.hash.followed_by(next.hash.repeated(part.count));
  }
  if (signature_.basic) signature_.primitive = first.primitive;
  if (!signature_.scalar) signature_.parts = std::move(parts);
}

void Datatype::set_depth() {
  for (const Ref<Datatype>& type : contents_.types) depth_ = std::max(depth_, type->depth_ + 1);
  if (depth_ > max_depth)
    raise(MPI_ERR_TYPE, "the datatype would be nested more than {} deep, which is the limit",
          max_depth);
}

void Datatype::commit() {
  committed_ = true;
  usual_ = size() <= INT32_MAX && extent() <= INT32_MAX && extent() >= INT32_MIN;
  if (usual_ && layout_->is_one_run() && layout_->true_lower_bound() == 0 &&
      extent() == static_cast<int64_t>(size()))
    plain_size_ = static_cast<uint32_t>(size());
}

size_t Datatype::checked_bytes(int64_t count) const {
  if (!committed_) raise(MPI_ERR_TYPE, "the datatype is not committed; call MPI_Type_commit first");
  int64_t bytes = 0;
  int64_t reach = 0;
  if (__builtin_mul_overflow(count, size(), &bytes) ||
      __builtin_mul_overflow(count, extent(), &reach))
    raise(MPI_ERR_COUNT, "{} elements of size {} and extent {} overflow 63 bits", count, size(),
          extent());
  return bytes;
}

void Datatype::check_unusual_buffer(const void* address, int64_t count,
                                    const char* argument) const {
  // No process maps the first page, so displacements within it cannot be addresses.
  constexpr int64_t lowest_address = 4096;
  if (checked_bytes(count) == 0) return;
  if (is_in_place(address))
    raise(MPI_ERR_BUFFER, "{} is MPI_IN_PLACE, which is not allowed here", argument);
  if (!address && layout_->true_lower_bound() < lowest_address)
    raise(MPI_ERR_BUFFER, "{} is a null pointer, but the count is {}", argument, count);
}

DatatypeHandle publish_equivalent(const Datatype& type) {
  if (type.is_permanent()) return {Handles::slot_of(type)};
  return publish(make_ref<Datatype>(type, type.contents()));
}

std::string describe(const Datatype& type) {
  return type.name().empty() ? "a derived datatype" : printable(type.name());
}

}  // namespace plumb::mpi
