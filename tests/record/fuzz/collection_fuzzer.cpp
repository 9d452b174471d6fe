// Whatever the reader accepts must be printable, and must survive a rewrite. Each input is tried as
// a file, as a file's body and as one entry, so that the checksum does not keep the fuzzer out.

#include <cstdlib>

#include "device/core/error.hpp"
#include "src/audit/fields.hpp"
#include "src/audit/record/collection.hpp"

namespace {

using namespace plumb::record;

void try_file(std::string_view bytes) {
  Collection collection;
  try {
    collection = Collection::decode(bytes);
  } catch (const plumb::Error&) {
    return;
  }
  for (const Item& item : collection.items())
    if (describe(item.entry).empty()) std::abort();
  const std::string rewritten = collection.encode();
  if (Collection::decode(rewritten).encode() != rewritten) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  try_file(bytes);
  try_file(Collection::seal(bytes));
  std::string body(4, '\0');
  plumb::FieldWriter(body).text("an entry", bytes);
  try_file(Collection::seal(body + "\1\1"));
  return 0;
}
