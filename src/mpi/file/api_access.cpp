#include "src/mpi/file/api.hpp"
#include "src/mpi/file/data_access.hpp"

namespace plumb::mpi {

void api::File_read_at(File& fh, int64_t offset, void* buf, Count count, Datatype& datatype,
                       Status* status) {
  run_independent({fh, Direction::read, Positioning::explicit_offset, buf, count, datatype, offset},
                  status);
}

void api::File_iread_at(File& fh, int64_t offset, void* buf, Count count, Datatype& datatype,
                        RequestHandle& request) {
  request = start_independent(
      {fh, Direction::read, Positioning::explicit_offset, buf, count, datatype, offset});
}

void api::File_read_at_all(File& fh, int64_t offset, void* buf, Count count, Datatype& datatype,
                           Status* status) {
  run_collective({fh, Direction::read, Positioning::explicit_offset, buf, count, datatype, offset},
                 status);
}

void api::File_iread_at_all(File& fh, int64_t offset, void* buf, Count count, Datatype& datatype,
                            RequestHandle& request) {
  request = start_collective(
      {fh, Direction::read, Positioning::explicit_offset, buf, count, datatype, offset});
}

void api::File_read_at_all_begin(File& fh, int64_t offset, void* buf, Count count,
                                 Datatype& datatype) {
  begin_split({fh, Direction::read, Positioning::explicit_offset, buf, count, datatype, offset});
}

void api::File_read_at_all_end(File& fh, void* /*buf*/, Status* status) {
  end_split(fh, Direction::read, Positioning::explicit_offset, status);
}

void api::File_read(File& fh, void* buf, Count count, Datatype& datatype, Status* status) {
  run_independent({fh, Direction::read, Positioning::individual, buf, count, datatype}, status);
}

void api::File_iread(File& fh, void* buf, Count count, Datatype& datatype, RequestHandle& request) {
  request = start_independent({fh, Direction::read, Positioning::individual, buf, count, datatype});
}

void api::File_read_all(File& fh, void* buf, Count count, Datatype& datatype, Status* status) {
  run_collective({fh, Direction::read, Positioning::individual, buf, count, datatype}, status);
}

void api::File_iread_all(File& fh, void* buf, Count count, Datatype& datatype,
                         RequestHandle& request) {
  request = start_collective({fh, Direction::read, Positioning::individual, buf, count, datatype});
}

void api::File_read_all_begin(File& fh, void* buf, Count count, Datatype& datatype) {
  begin_split({fh, Direction::read, Positioning::individual, buf, count, datatype});
}

void api::File_read_all_end(File& fh, void* /*buf*/, Status* status) {
  end_split(fh, Direction::read, Positioning::individual, status);
}

void api::File_read_shared(File& fh, void* buf, Count count, Datatype& datatype, Status* status) {
  run_independent({fh, Direction::read, Positioning::shared, buf, count, datatype}, status);
}

void api::File_iread_shared(File& fh, void* buf, Count count, Datatype& datatype,
                            RequestHandle& request) {
  request = start_independent({fh, Direction::read, Positioning::shared, buf, count, datatype});
}

void api::File_read_ordered(File& fh, void* buf, Count count, Datatype& datatype, Status* status) {
  run_collective({fh, Direction::read, Positioning::shared, buf, count, datatype}, status);
}

void api::File_read_ordered_begin(File& fh, void* buf, Count count, Datatype& datatype) {
  begin_split({fh, Direction::read, Positioning::shared, buf, count, datatype});
}

void api::File_read_ordered_end(File& fh, void* /*buf*/, Status* status) {
  end_split(fh, Direction::read, Positioning::shared, status);
}

void api::File_write_at(File& fh, int64_t offset, const void* buf, Count count, Datatype& datatype,
                        Status* status) {
  run_independent(
      {fh, Direction::write, Positioning::explicit_offset, buf, count, datatype, offset}, status);
}

void api::File_iwrite_at(File& fh, int64_t offset, const void* buf, Count count, Datatype& datatype,
                         RequestHandle& request) {
  request = start_independent(
      {fh, Direction::write, Positioning::explicit_offset, buf, count, datatype, offset});
}

void api::File_write_at_all(File& fh, int64_t offset, const void* buf, Count count,
                            Datatype& datatype, Status* status) {
  run_collective({fh, Direction::write, Positioning::explicit_offset, buf, count, datatype, offset},
                 status);
}

void api::File_iwrite_at_all(File& fh, int64_t offset, const void* buf, Count count,
                             Datatype& datatype, RequestHandle& request) {
  request = start_collective(
      {fh, Direction::write, Positioning::explicit_offset, buf, count, datatype, offset});
}

void api::File_write_at_all_begin(File& fh, int64_t offset, const void* buf, Count count,
                                  Datatype& datatype) {
  begin_split({fh, Direction::write, Positioning::explicit_offset, buf, count, datatype, offset});
}

void api::File_write_at_all_end(File& fh, const void* /*buf*/, Status* status) {
  end_split(fh, Direction::write, Positioning::explicit_offset, status);
}

void api::File_write(File& fh, const void* buf, Count count, Datatype& datatype, Status* status) {
  run_independent({fh, Direction::write, Positioning::individual, buf, count, datatype}, status);
}

void api::File_iwrite(File& fh, const void* buf, Count count, Datatype& datatype,
                      RequestHandle& request) {
  request =
      start_independent({fh, Direction::write, Positioning::individual, buf, count, datatype});
}

void api::File_write_all(File& fh, const void* buf, Count count, Datatype& datatype,
                         Status* status) {
  run_collective({fh, Direction::write, Positioning::individual, buf, count, datatype}, status);
}

void api::File_iwrite_all(File& fh, const void* buf, Count count, Datatype& datatype,
                          RequestHandle& request) {
  request = start_collective({fh, Direction::write, Positioning::individual, buf, count, datatype});
}

void api::File_write_all_begin(File& fh, const void* buf, Count count, Datatype& datatype) {
  begin_split({fh, Direction::write, Positioning::individual, buf, count, datatype});
}

void api::File_write_all_end(File& fh, const void* /*buf*/, Status* status) {
  end_split(fh, Direction::write, Positioning::individual, status);
}

void api::File_write_shared(File& fh, const void* buf, Count count, Datatype& datatype,
                            Status* status) {
  run_independent({fh, Direction::write, Positioning::shared, buf, count, datatype}, status);
}

void api::File_iwrite_shared(File& fh, const void* buf, Count count, Datatype& datatype,
                             RequestHandle& request) {
  request = start_independent({fh, Direction::write, Positioning::shared, buf, count, datatype});
}

void api::File_write_ordered(File& fh, const void* buf, Count count, Datatype& datatype,
                             Status* status) {
  run_collective({fh, Direction::write, Positioning::shared, buf, count, datatype}, status);
}

void api::File_write_ordered_begin(File& fh, const void* buf, Count count, Datatype& datatype) {
  begin_split({fh, Direction::write, Positioning::shared, buf, count, datatype});
}

void api::File_write_ordered_end(File& fh, const void* /*buf*/, Status* status) {
  end_split(fh, Direction::write, Positioning::shared, status);
}

}  // namespace plumb::mpi
