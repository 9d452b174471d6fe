#pragma once

#include "src/mpi/base/argument.hpp"
#include "src/mpi/info/info.hpp"

namespace plumb::mpi::api {

void Init(int* argc, char*** argv);
void Init_thread(int* argc, char*** argv, int required, int& provided);
void Finalize();
void Initialized(int& flag);
void Finalized(int& flag);
void Query_thread(int& provided);
void Is_thread_main(int& flag);
void Abort(CommHandle comm, int errorcode);
void Get_version(const Front& front, int& version, int& subversion);
void Get_library_version(const Front& front, char& version, int& resultlen);
void Get_processor_name(const Front& front, char& name, int& resultlen);

void Abi_get_version(const Front& front, int& abi_major, int& abi_minor);
void Abi_get_info(InfoHandle& info);
void Abi_get_fortran_info(InfoHandle& info);
void Abi_set_fortran_info(Info& info);
void Abi_get_fortran_booleans(int logical_size, void* logical_true, void* logical_false,
                              int& is_set);
void Abi_set_fortran_booleans(int logical_size, void* logical_true, void* logical_false);

}  // namespace plumb::mpi::api
