#pragma once

#include "src/mpi/comm/comm.hpp"
#include "src/mpi/datatype/datatype.hpp"
#include "src/mpi/window/window.hpp"

// This folder has the attribute and name calls of communicators, datatypes and windows.
namespace plumb::mpi::api {

void Comm_create_keyval(const Front& front, AnyFunction* copy, AnyFunction* erase, int& keyval,
                        void* extra_state);
void Comm_free_keyval(int& keyval);
void Comm_set_attr(Comm& comm, int keyval, void* value);
void Comm_get_attr(const Front& front, Comm& comm, int keyval, void* value, int& flag);
void Comm_delete_attr(Comm& comm, int keyval);
void Comm_set_name(const Front& front, Comm& comm, std::string_view name);
void Comm_get_name(const Front& front, Argument<CommHandle> comm, char& name, int& resultlen);

void Type_create_keyval(const Front& front, AnyFunction* copy, AnyFunction* erase, int& keyval,
                        void* extra_state);
void Type_free_keyval(int& keyval);
void Type_set_attr(Datatype& type, int keyval, void* value);
void Type_get_attr(const Front& front, Datatype& type, int keyval, void* value, int& flag);
void Type_delete_attr(Datatype& type, int keyval);
void Type_set_name(const Front& front, Datatype& type, std::string_view name);
void Type_get_name(const Front& front, Argument<DatatypeHandle> type, char& name, int& resultlen);

void Win_create_keyval(const Front& front, AnyFunction* copy, AnyFunction* erase, int& keyval,
                       void* extra_state);
void Win_free_keyval(int& keyval);
void Win_set_attr(Window& win, int keyval, void* value);
void Win_get_attr(const Front& front, Window& win, int keyval, void* value, int& flag);
void Win_delete_attr(Window& win, int keyval);
void Win_set_name(const Front& front, Window& win, std::string_view name);
void Win_get_name(const Front& front, Argument<WinHandle> win, char& name, int& resultlen);

}  // namespace plumb::mpi::api
