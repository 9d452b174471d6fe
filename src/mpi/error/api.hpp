#pragma once

#include "src/mpi/error/error_handler.hpp"

namespace plumb::mpi::api {

void Error_class(const Front& front, int errorcode, int& errorclass);
void Error_string(const Front& front, int errorcode, char& string, int& resultlen);
void Add_error_class(const Front& front, int& errorclass);
void Add_error_code(const Front& front, int errorclass, int& errorcode);
void Add_error_string(const Front& front, int errorcode, std::string_view string);
void Remove_error_class(const Front& front, int errorclass);
void Remove_error_code(const Front& front, int errorcode);
void Remove_error_string(const Front& front, int errorcode);
void Errhandler_free(ErrhandlerHandle& errhandler);

}  // namespace plumb::mpi::api
