#include "device/core/text.hpp"
#include "src/mpi/datatype/api.hpp"
#include "src/mpi/datatype/external32.hpp"

namespace plumb::mpi {
namespace {

// The `bytes` at `position` of a packing buffer.
std::span<std::byte> packed_part(const void* buffer, int64_t size, int64_t position, size_t bytes,
                                 const char* name) {
  if (size < 0) raise(MPI_ERR_ARG, "the size of {} is {}, which is negative", name, size);
  if (position < 0 || position > size)
    raise(MPI_ERR_ARG, "position is {}, but {} has {} bytes", position, name, size);
  if (bytes > static_cast<size_t>(size - position))
    raise(MPI_ERR_TRUNCATE, "the data take {} bytes, but {} has {} after position {}", bytes, name,
          size - position, position);
  if (!buffer && bytes != 0) raise(MPI_ERR_ARG, "{} is a null pointer", name);
  return {displace(buffer, position), bytes};
}

void require_external32(std::string_view datarep) {
  if (usual_spelling(datarep) != "external32")
    raise(MPI_ERR_UNSUPPORTED_DATAREP, "datarep is \"{}\", but must be \"external32\"",
          printable(datarep));
}

}  // namespace

void api::Pack(const void* inbuf, Count incount, Datatype& datatype, void* outbuf, int64_t outsize,
               int64_t& position, Comm& /*comm*/) {
  const Buffer data = datatype.buffer(inbuf, incount, "inbuf");
  data.pack(0, packed_part(outbuf, outsize, position, data.bytes(), "outbuf"));
  position += static_cast<int64_t>(data.bytes());
}

void api::Unpack(const void* inbuf, int64_t insize, int64_t& position, void* outbuf, Count outcount,
                 Datatype& datatype, Comm& /*comm*/) {
  const Buffer data = datatype.buffer(outbuf, outcount, "outbuf");
  data.unpack(0, packed_part(inbuf, insize, position, data.bytes(), "inbuf"));
  position += static_cast<int64_t>(data.bytes());
}

void api::Pack_size(Count incount, Datatype& datatype, Comm& /*comm*/, int64_t& size) {
  if (__builtin_mul_overflow(int64_t{incount}, datatype.size(), &size)) size = MPI_UNDEFINED;
}

void api::Pack_external(std::string_view datarep, const void* inbuf, Count incount,
                        Datatype& datatype, void* outbuf, int64_t outsize, int64_t& position) {
  require_external32(datarep);
  External32 converter(datatype.buffer(inbuf, incount, "inbuf"), datatype, incount);
  const int64_t bytes = incount * datatype.external_size();
  converter.encode(packed_part(outbuf, outsize, position, bytes, "outbuf"));
  position += bytes;
}

void api::Unpack_external(std::string_view datarep, const void* inbuf, int64_t insize,
                          int64_t& position, void* outbuf, Count outcount, Datatype& datatype) {
  require_external32(datarep);
  External32 converter(datatype.buffer(outbuf, outcount, "outbuf"), datatype, outcount);
  const int64_t bytes = outcount * datatype.external_size();
  converter.decode(packed_part(inbuf, insize, position, bytes, "inbuf"));
  position += bytes;
}

void api::Pack_external_size(std::string_view datarep, Count incount, Datatype& datatype,
                             int64_t& size) {
  require_external32(datarep);
  int64_t bytes = 0;
  if (__builtin_mul_overflow(int64_t{incount}, datatype.external_size(), &bytes))
    raise(MPI_ERR_COUNT, "{} elements of {} bytes are more than the result can count",
          int64_t{incount}, datatype.external_size());
  size = bytes;
}

}  // namespace plumb::mpi
