#pragma once

#include "src/mpi/comm/comm.hpp"
#include "src/mpi/datatype/datatype.hpp"

namespace plumb::mpi::api {

void Comm_create_keyval(MPI_Comm_copy_attr_function* copy, MPI_Comm_delete_attr_function* erase,
                        int& keyval, void* extra_state);
void Comm_free_keyval(int& keyval);
void Comm_set_attr(Comm& comm, int keyval, void* value);
void Comm_get_attr(Comm& comm, int keyval, void* value, int& flag);
void Comm_delete_attr(Comm& comm, int keyval);
void Comm_set_name(Comm& comm, std::string_view name);
void Comm_get_name(Comm& comm, char& name, int& resultlen);

void Type_create_keyval(MPI_Type_copy_attr_function* copy, MPI_Type_delete_attr_function* erase,
                        int& keyval, void* extra_state);
void Type_free_keyval(int& keyval);
void Type_set_attr(Datatype& type, int keyval, void* value);
void Type_get_attr(Datatype& type, int keyval, void* value, int& flag);
void Type_delete_attr(Datatype& type, int keyval);
void Type_set_name(Datatype& type, std::string_view name);
void Type_get_name(Datatype& type, char& name, int& resultlen);

void Win_create_keyval(MPI_Win_copy_attr_function* copy, MPI_Win_delete_attr_function* erase,
                       int& keyval, void* extra_state);
void Win_free_keyval(int& keyval);
void Win_set_attr(MPI_Win win, int keyval, void* value);
void Win_get_attr(MPI_Win win, int keyval, void* value, int& flag);
void Win_delete_attr(MPI_Win win, int keyval);
void Win_set_name(MPI_Win win, std::string_view name);
void Win_get_name(MPI_Win win, char& name, int& resultlen);

// MPI-1's names for the calls on communicators.
void Keyval_create(MPI_Copy_function* copy, MPI_Delete_function* erase, int& keyval,
                   void* extra_state);
void Keyval_free(int& keyval);
void Attr_put(Comm& comm, int keyval, void* value);
void Attr_get(Comm& comm, int keyval, void* value, int& flag);
void Attr_delete(Comm& comm, int keyval);

}  // namespace plumb::mpi::api
