#pragma once

#include "src/mpi/info/info.hpp"

namespace plumb::mpi::api {

void Info_create(InfoHandle& info);
void Info_create_env(int argc, char** argv, InfoHandle& info);
void Info_dup(Info& info, InfoHandle& newinfo);
void Info_free(InfoHandle& info);
void Info_set(const Front& front, Info& info, const char* key, const char* value);
void Info_delete(const Front& front, Info& info, const char* key);
void Info_get(const Front& front, Info& info, const char* key, int valuelen, char& value,
              int& flag);
void Info_get_string(const Front& front, Info& info, const char* key, int& buflen, char* value,
                     int& flag);
void Info_get_valuelen(const Front& front, Info& info, const char* key, int& valuelen, int& flag);
void Info_get_nkeys(Info& info, int& nkeys);
void Info_get_nthkey(const Front& front, Info& info, int n, char& key);

}  // namespace plumb::mpi::api
