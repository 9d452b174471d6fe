#pragma once

#include "src/mpi/base/argument.hpp"

namespace plumb::mpi::api {

void Init(int* argc, char*** argv);
void Init_thread(int* argc, char*** argv, int required, int& provided);
void Finalize();
void Initialized(int& flag);
void Finalized(int& flag);
void Query_thread(int& provided);
void Is_thread_main(int& flag);
void Abort(MPI_Comm comm, int errorcode);
void Get_version(int& version, int& subversion);
void Get_library_version(char& version, int& resultlen);
void Get_processor_name(char& name, int& resultlen);

}  // namespace plumb::mpi::api
