#pragma once

#include "src/mpi/base/argument.hpp"
#include "src/mpi/file/file.hpp"

namespace plumb::mpi::api {

void File_read_at(File& fh, MPI_Offset offset, void* buf, Count count, Datatype& datatype,
                  MPI_Status* status);
void File_iread_at(File& fh, MPI_Offset offset, void* buf, Count count, Datatype& datatype,
                   MPI_Request& request);
void File_read_at_all(File& fh, MPI_Offset offset, void* buf, Count count, Datatype& datatype,
                      MPI_Status* status);
void File_iread_at_all(File& fh, MPI_Offset offset, void* buf, Count count, Datatype& datatype,
                       MPI_Request& request);
void File_read_at_all_begin(File& fh, MPI_Offset offset, void* buf, Count count,
                            Datatype& datatype);
void File_read_at_all_end(File& fh, void* buf, MPI_Status* status);
void File_read(File& fh, void* buf, Count count, Datatype& datatype, MPI_Status* status);
void File_iread(File& fh, void* buf, Count count, Datatype& datatype, MPI_Request& request);
void File_read_all(File& fh, void* buf, Count count, Datatype& datatype, MPI_Status* status);
void File_iread_all(File& fh, void* buf, Count count, Datatype& datatype, MPI_Request& request);
void File_read_all_begin(File& fh, void* buf, Count count, Datatype& datatype);
void File_read_all_end(File& fh, void* buf, MPI_Status* status);
void File_read_shared(File& fh, void* buf, Count count, Datatype& datatype, MPI_Status* status);
void File_iread_shared(File& fh, void* buf, Count count, Datatype& datatype, MPI_Request& request);
void File_read_ordered(File& fh, void* buf, Count count, Datatype& datatype, MPI_Status* status);
void File_read_ordered_begin(File& fh, void* buf, Count count, Datatype& datatype);
void File_read_ordered_end(File& fh, void* buf, MPI_Status* status);
void File_write_at(File& fh, MPI_Offset offset, const void* buf, Count count, Datatype& datatype,
                   MPI_Status* status);
void File_iwrite_at(File& fh, MPI_Offset offset, const void* buf, Count count, Datatype& datatype,
                    MPI_Request& request);
void File_write_at_all(File& fh, MPI_Offset offset, const void* buf, Count count,
                       Datatype& datatype, MPI_Status* status);
void File_iwrite_at_all(File& fh, MPI_Offset offset, const void* buf, Count count,
                        Datatype& datatype, MPI_Request& request);
void File_write_at_all_begin(File& fh, MPI_Offset offset, const void* buf, Count count,
                             Datatype& datatype);
void File_write_at_all_end(File& fh, const void* buf, MPI_Status* status);
void File_write(File& fh, const void* buf, Count count, Datatype& datatype, MPI_Status* status);
void File_iwrite(File& fh, const void* buf, Count count, Datatype& datatype, MPI_Request& request);
void File_write_all(File& fh, const void* buf, Count count, Datatype& datatype, MPI_Status* status);
void File_iwrite_all(File& fh, const void* buf, Count count, Datatype& datatype,
                     MPI_Request& request);
void File_write_all_begin(File& fh, const void* buf, Count count, Datatype& datatype);
void File_write_all_end(File& fh, const void* buf, MPI_Status* status);
void File_write_shared(File& fh, const void* buf, Count count, Datatype& datatype,
                       MPI_Status* status);
void File_iwrite_shared(File& fh, const void* buf, Count count, Datatype& datatype,
                        MPI_Request& request);
void File_write_ordered(File& fh, const void* buf, Count count, Datatype& datatype,
                        MPI_Status* status);
void File_write_ordered_begin(File& fh, const void* buf, Count count, Datatype& datatype);
void File_write_ordered_end(File& fh, const void* buf, MPI_Status* status);

void File_open(Comm& comm, const char* filename, int amode, Info* info, MPI_File& fh);
void File_close(MPI_File& fh);
void File_delete(std::string_view filename, Info* info);
void File_set_size(File& fh, MPI_Offset size);
void File_preallocate(File& fh, MPI_Offset size);
void File_get_size(File& fh, MPI_Offset& size);
void File_get_group(File& fh, MPI_Group& group);
void File_get_amode(File& fh, int& amode);
void File_set_info(File& fh, Info* info);
void File_get_info(File& fh, MPI_Info& info_used);
void File_set_atomicity(File& fh, int flag);
void File_get_atomicity(File& fh, int& flag);
void File_sync(File& fh);
void File_create_errhandler(MPI_File_errhandler_function* function, MPI_Errhandler& errhandler);
void File_set_errhandler(File* file, ErrorHandler& errhandler);
void File_get_errhandler(File* file, MPI_Errhandler& errhandler);
void File_call_errhandler(File* fh, int errorcode);

void File_set_view(File& fh, MPI_Offset disp, MPI_Datatype etype, MPI_Datatype filetype,
                   const char* datarep, Info* info);
void File_get_view(File& fh, MPI_Offset& disp, MPI_Datatype& etype, MPI_Datatype& filetype,
                   char& datarep);
void File_get_type_extent(File& fh, Datatype& datatype, MPI_Aint& extent);
void File_seek(File& fh, MPI_Offset offset, int whence);
void File_get_position(File& fh, MPI_Offset& offset);
void File_get_byte_offset(File& fh, MPI_Offset offset, MPI_Offset& disp);
void File_seek_shared(File& fh, MPI_Offset offset, int whence);
void File_get_position_shared(File& fh, MPI_Offset& offset);

void Register_datarep(std::string_view datarep, MPI_Datarep_conversion_function* read,
                      MPI_Datarep_conversion_function* write, MPI_Datarep_extent_function* extent,
                      void* extra_state);

}  // namespace plumb::mpi::api
