#include "src/audit/record/entry.hpp"

#include "device/data/layout_codec.hpp"
#include "src/audit/fields.hpp"

namespace plumb::record {
namespace {

constexpr uint64_t most_size = uint64_t{1} << 62;
constexpr size_t most_name_bytes = 64;

// Each lists a type's fields once, for the writer and the reader.
template <class Codec, class T>
void shape_fields(Codec& codec, T& shape) {
  codec.number("the number of ranks", shape.ranks, INT32_MAX);
  codec.number("the number of nodes", shape.nodes, shape.ranks);
  codec.number("the most ranks on a node", shape.most_per_node, shape.ranks);
  codec.number("the fewest ranks on a node", shape.least_per_node, shape.most_per_node);
  codec.number("the number of domains", shape.domains, shape.ranks);
  codec.number("the order of ranks", shape.in_order, 1);
}

template <class Codec, class T>
void members_fields(Codec& codec, T& members) {
  shape_fields(codec, members.shape);
  codec.number("the size of a group", members.first_group, members.shape.ranks - 1);
}

template <class Codec, class T>
void call_fields(Codec& codec, T& call) {
  codec.number("the collective", call.collective, collective_kinds - 1);
  members_fields(codec, call.members);
  codec.number("the size of a call", call.bytes, most_size);
  codec.number("the size of a block", call.block_bytes, most_size);
  codec.number("the size of an element", call.element_bytes, most_size);
  codec.number("the form", call.form, Operation::persistent);
  codec.number("the root", call.root, call.members.shape.ranks - 1);
  codec.number("the number of neighbours", call.neighbours, INT32_MAX);
  codec.number("the in-place flag", call.in_place, 1);
  codec.number("the op", call.op, static_cast<uint64_t>(Operator::user));
  codec.number("the commutative flag", call.commutative, 1);
  codec.text("the length of an algorithm's name", call.algorithm, most_name_bytes);
  codec.number("the radix", call.radix, 1024);
  codec.text("the length of a layout", call.send_layout, most_layout_bytes);
  codec.text("the length of a layout", call.receive_layout, most_layout_bytes);
}

template <class Codec, class T>
void life_fields(Codec& codec, T& life) {
  codec.text("the length of a constructor's name", life.constructor, most_name_bytes);
  shape_fields(codec, life.parent);
  members_fields(codec, life.members);
  codec.number("the set of collectives", life.collectives, (1U << collective_kinds) - 1);
  codec.number("the freed flag", life.freed, 1);
}

void check_shape(const Shape& shape) {
  if (shape.nodes < 1 || shape.least_per_node < 1 || shape.domains < 1 ||
      int64_t{shape.nodes - 1} * shape.least_per_node + shape.most_per_node > shape.ranks ||
      int64_t{shape.nodes - 1} * shape.most_per_node + shape.least_per_node < shape.ranks)
    fail(Fault::protocol, "{} ranks cannot lie on their nodes as it says", shape.ranks);
}

// Names are then safe to print anywhere.
void check_name(std::string_view name) {
  for (const char letter : name)
    if (!(letter >= 'a' && letter <= 'z') && !(letter >= 'A' && letter <= 'Z') &&
        !(letter >= '0' && letter <= '9') && letter != '_')
      fail(Fault::protocol, "a name has the byte {:#04x}", static_cast<unsigned char>(letter));
}

RecordedCall read_call(FieldReader& reader) {
  RecordedCall call;
  call_fields(reader, call);
  check_name(call.algorithm);
  if (call.element_bytes == 0 || call.radix == 1)
    fail(Fault::protocol, "a call has an empty element, or a radix of 1");
  if (call.members.first_group != 0 &&
      (scans.has(call.collective) || static_cast<size_t>(call.collective) >= tabled_collectives))
    fail(Fault::protocol, "there is no {} between two groups", name_of(call.collective));
  layout_in(call.send_layout);
  layout_in(call.receive_layout);
  return call;
}

LifeCycle read_life(FieldReader& reader) {
  LifeCycle life;
  life_fields(reader, life);
  check_name(life.constructor);
  check_shape(life.parent);
  return life;
}

}  // namespace

void encode_entry(const Entry& entry, std::string& into) {
  FieldWriter writer(into);
  writer.number("the kind of entry", entry.index());
  if (const auto* call = std::get_if<RecordedCall>(&entry)) return call_fields(writer, *call);
  life_fields(writer, std::get<LifeCycle>(entry));
}

Entry decode_entry(std::string_view bytes) {
  FieldReader reader(bytes);
  size_t kind = 0;
  reader.number("the kind of entry", kind, std::variant_size_v<Entry> - 1);
  const Entry entry = kind == 0 ? Entry(read_call(reader)) : Entry(read_life(reader));
  check_shape(members_of(entry).shape);
  if (!reader.rest().empty()) fail(Fault::protocol, "an entry has bytes after its last field");
  return entry;
}

Ref<const Layout> layout_in(std::string_view encoded) {
  if (encoded.empty()) return nullptr;
  return decode_layout(std::as_bytes(std::span(encoded.data(), encoded.size())));
}

const Members& members_of(const Entry& entry) {
  const auto* call = std::get_if<RecordedCall>(&entry);
  return call ? call->members : std::get<LifeCycle>(entry).members;
}

}  // namespace plumb::record
