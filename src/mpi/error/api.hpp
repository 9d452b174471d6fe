#pragma once

#include "src/mpi/comm/comm.hpp"

namespace plumb::mpi::api {

void Error_class(int errorcode, int& errorclass);
void Error_string(int errorcode, char& string, int& resultlen);
void Add_error_class(int& errorclass);
void Add_error_code(int errorclass, int& errorcode);
void Add_error_string(int errorcode, std::string_view string);

void Errhandler_free(MPI_Errhandler& errhandler);
void Comm_create_errhandler(MPI_Comm_errhandler_function* function, MPI_Errhandler& errhandler);
void Comm_set_errhandler(Comm& comm, ErrorHandler& errhandler);
void Comm_get_errhandler(Comm& comm, MPI_Errhandler& errhandler);
void Comm_call_errhandler(Comm& comm, int errorcode);

}  // namespace plumb::mpi::api
