// A file is: "PLUMBREC", the version, the body's length, the body, and the body's hash.
// A body is: the tally of jobs, that of omitted calls, and then each entry with its tally.
#include "src/audit/record/collection.hpp"

#include "src/audit/fields.hpp"

namespace plumb::record {
namespace {

constexpr std::string_view collection_magic = "PLUMBREC";
constexpr uint64_t collection_version = 1;
// At least what a file takes beyond its entries, and an entry beyond its own fields.
constexpr size_t file_overhead = 128;
constexpr size_t entry_overhead = 24;

// FNV-1a.
uint64_t hash_of(std::string_view bytes) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return hash;
}

template <class Codec, class T>
void tally_fields(Codec& codec, T& tally) {
  codec.number("a count", tally.count);
  codec.number("a time", tally.nanoseconds);
}

std::string_view unseal(std::string_view bytes) {
  if (bytes.empty()) fail(Fault::protocol, "it is empty, not a collection");
  if (!collection_magic.starts_with(bytes.substr(0, collection_magic.size())))
    fail(Fault::protocol, "it is not a collection of Plumb's");
  FieldReader reader(bytes.substr(std::min(bytes.size(), collection_magic.size())));
  uint64_t version = 0;
  reader.number("the version", version);
  if (version != collection_version)
    fail(Fault::protocol, "its version is {}, and this Plumb reads {}{}", version,
         collection_version, version > collection_version ? "; use a newer Plumb" : "");
  std::string_view body;
  uint64_t hash = 0;
  reader.text("the length of its entries", body, most_collection_bytes);
  reader.number("the checksum", hash);
  if (hash != hash_of(body)) fail(Fault::protocol, "it is damaged: the checksum is wrong");
  if (!reader.rest().empty())
    fail(Fault::protocol, "{} bytes follow its end; `plumb merge` joins collections",
         reader.rest().size());
  return body;
}

}  // namespace

Tally& Tally::operator+=(const Tally& other) {
  count += std::min(other.count, UINT64_MAX - count);
  nanoseconds += std::min(other.nanoseconds, UINT64_MAX - nanoseconds);
  return *this;
}

bool Collection::add_by_key(const std::string& key, const Tally& tally) {
  auto place = tallies_.lower_bound(key);
  if (place == tallies_.end() || place->first != key) {
    if (file_overhead + bytes_ + key.size() + entry_overhead > most_bytes_) {
      omitted += tally;
      return false;
    }
    bytes_ += key.size() + entry_overhead;
    place = tallies_.emplace_hint(place, key, Tally());
  }
  place->second += tally;
  return true;
}

bool Collection::add(const Entry& entry, const Tally& tally) {
  key_.clear();
  encode_entry(entry, key_);
  return add_by_key(key_, tally);
}

bool Collection::merge(const Collection& other) {
  jobs += other.jobs;
  omitted += other.omitted;
  bool whole = true;
  for (const auto& [key, tally] : other.tallies_) whole &= add_by_key(key, tally);
  return whole;
}

std::vector<Item> Collection::items() const {
  std::vector<Item> items;
  items.reserve(size());
  for (const auto& [key, tally] : tallies_)
    items.push_back({hash_of(key), decode_entry(key), tally});
  return items;
}

std::string Collection::seal(std::string_view body) {
  std::string bytes(collection_magic);
  FieldWriter writer(bytes);
  writer.number("the version", collection_version);
  writer.text("the body", body);
  writer.number("the checksum", hash_of(body));
  return bytes;
}

std::string Collection::encode() const {
  std::string body;
  FieldWriter writer(body);
  tally_fields(writer, jobs);
  tally_fields(writer, omitted);
  for (const auto& [key, tally] : tallies_) {
    writer.text("an entry", key);
    tally_fields(writer, tally);
  }
  return seal(body);
}

Collection Collection::decode(std::string_view bytes) {
  FieldReader reader(unseal(bytes));
  Collection collection;
  tally_fields(reader, collection.jobs);
  tally_fields(reader, collection.omitted);
  while (!reader.rest().empty()) {
    std::string_view key;
    Tally tally;
    reader.text("the length of an entry", key, 3 * most_layout_bytes);
    tally_fields(reader, tally);
    if (!collection.add(decode_entry(key), tally))
      fail(Fault::protocol, "it has more entries than fit in {} bytes", most_collection_bytes);
  }
  return collection;
}

}  // namespace plumb::record
