#pragma once

#include "src/mpi/info/info.hpp"

namespace plumb::mpi::api {

void Info_create(MPI_Info& info);
void Info_create_env(int argc, char** argv, MPI_Info& info);
void Info_dup(Info& info, MPI_Info& newinfo);
void Info_free(MPI_Info& info);
void Info_set(Info& info, const char* key, const char* value);
void Info_delete(Info& info, const char* key);
void Info_get(Info& info, const char* key, int valuelen, char& value, int& flag);
void Info_get_string(Info& info, const char* key, int& buflen, char* value, int& flag);
void Info_get_valuelen(Info& info, const char* key, int& valuelen, int& flag);
void Info_get_nkeys(Info& info, int& nkeys);
void Info_get_nthkey(Info& info, int n, char& key);

}  // namespace plumb::mpi::api
