#pragma once

#include "src/mpi/base/argument.hpp"
#include "src/mpi/file/file.hpp"
#include "src/mpi/runtime/chapter.hpp"

namespace plumb::mpi::api {

void File_read_at(File& fh, int64_t offset, void* buf, Count count, Datatype& datatype,
                  Status* status);
void File_iread_at(File& fh, int64_t offset, void* buf, Count count, Datatype& datatype,
                   RequestHandle& request);
void File_read_at_all(File& fh, int64_t offset, void* buf, Count count, Datatype& datatype,
                      Status* status);
void File_iread_at_all(File& fh, int64_t offset, void* buf, Count count, Datatype& datatype,
                       RequestHandle& request);
void File_read_at_all_begin(File& fh, int64_t offset, void* buf, Count count, Datatype& datatype);
void File_read_at_all_end(File& fh, void* buf, Status* status);
void File_read(File& fh, void* buf, Count count, Datatype& datatype, Status* status);
void File_iread(File& fh, void* buf, Count count, Datatype& datatype, RequestHandle& request);
void File_read_all(File& fh, void* buf, Count count, Datatype& datatype, Status* status);
void File_iread_all(File& fh, void* buf, Count count, Datatype& datatype, RequestHandle& request);
void File_read_all_begin(File& fh, void* buf, Count count, Datatype& datatype);
void File_read_all_end(File& fh, void* buf, Status* status);
void File_read_shared(File& fh, void* buf, Count count, Datatype& datatype, Status* status);
void File_iread_shared(File& fh, void* buf, Count count, Datatype& datatype,
                       RequestHandle& request);
void File_read_ordered(File& fh, void* buf, Count count, Datatype& datatype, Status* status);
void File_read_ordered_begin(File& fh, void* buf, Count count, Datatype& datatype);
void File_read_ordered_end(File& fh, void* buf, Status* status);
void File_write_at(File& fh, int64_t offset, const void* buf, Count count, Datatype& datatype,
                   Status* status);
void File_iwrite_at(File& fh, int64_t offset, const void* buf, Count count, Datatype& datatype,
                    RequestHandle& request);
void File_write_at_all(File& fh, int64_t offset, const void* buf, Count count, Datatype& datatype,
                       Status* status);
void File_iwrite_at_all(File& fh, int64_t offset, const void* buf, Count count, Datatype& datatype,
                        RequestHandle& request);
void File_write_at_all_begin(File& fh, int64_t offset, const void* buf, Count count,
                             Datatype& datatype);
void File_write_at_all_end(File& fh, const void* buf, Status* status);
void File_write(File& fh, const void* buf, Count count, Datatype& datatype, Status* status);
void File_iwrite(File& fh, const void* buf, Count count, Datatype& datatype,
                 RequestHandle& request);
void File_write_all(File& fh, const void* buf, Count count, Datatype& datatype, Status* status);
void File_iwrite_all(File& fh, const void* buf, Count count, Datatype& datatype,
                     RequestHandle& request);
void File_write_all_begin(File& fh, const void* buf, Count count, Datatype& datatype);
void File_write_all_end(File& fh, const void* buf, Status* status);
void File_write_shared(File& fh, const void* buf, Count count, Datatype& datatype, Status* status);
void File_iwrite_shared(File& fh, const void* buf, Count count, Datatype& datatype,
                        RequestHandle& request);
void File_write_ordered(File& fh, const void* buf, Count count, Datatype& datatype, Status* status);
void File_write_ordered_begin(File& fh, const void* buf, Count count, Datatype& datatype);
void File_write_ordered_end(File& fh, const void* buf, Status* status);

void File_open(Comm& comm, const char* filename, int amode, Info* info, FileHandle& fh);
void File_close(FileHandle& fh);
void File_delete(std::string_view filename, Info* info);
void File_set_size(File& fh, int64_t size);
void File_preallocate(File& fh, int64_t size);
void File_get_size(File& fh, int64_t& size);
void File_get_group(File& fh, GroupHandle& group);
void File_get_amode(File& fh, int& amode);
void File_set_info(File& fh, Info* info);
void File_get_info(File& fh, InfoHandle& info_used);
void File_set_atomicity(File& fh, int flag);
void File_get_atomicity(File& fh, int& flag);
void File_sync(File& fh);
void File_create_errhandler(const Front& front, AnyFunction* function,
                            ErrhandlerHandle& errhandler);
void File_set_errhandler(File* file, ErrorHandler& errhandler);
void File_get_errhandler(File* file, ErrhandlerHandle& errhandler);
void File_call_errhandler(const Front& front, File* fh, int errorcode);

void File_set_view(const Front& front, File& fh, int64_t disp, DatatypeHandle etype,
                   DatatypeHandle filetype, const char* datarep, Info* info);
void File_get_view(File& fh, int64_t& disp, DatatypeHandle& etype, DatatypeHandle& filetype,
                   char& datarep);
void File_get_type_extent(File& fh, Datatype& datatype, int64_t& extent);
void File_seek(File& fh, int64_t offset, int whence);
void File_get_position(File& fh, int64_t& offset);
void File_get_byte_offset(File& fh, int64_t offset, int64_t& disp);
void File_seek_shared(File& fh, int64_t offset, int whence);
void File_get_position_shared(File& fh, int64_t& offset);

void Register_datarep(const Front& front, std::string_view datarep, AnyFunction* read,
                      AnyFunction* write, AnyFunction* extent, void* extra_state);

}  // namespace plumb::mpi::api

namespace plumb::mpi {

std::unique_ptr<Chapter> open_representations();

}  // namespace plumb::mpi
