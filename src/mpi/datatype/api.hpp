#pragma once

#include "src/mpi/base/argument.hpp"
#include "src/mpi/comm/comm.hpp"
#include "src/mpi/datatype/datatype.hpp"

namespace plumb::mpi::api {

void Type_contiguous(Count count, Datatype& oldtype, MPI_Datatype& newtype);
void Type_vector(Count count, int blocklength, int stride, Datatype& oldtype,
                 MPI_Datatype& newtype);
void Type_create_hvector(Count count, int blocklength, MPI_Aint stride, Datatype& oldtype,
                         MPI_Datatype& newtype);
void Type_indexed(Count count, const int* blocklengths, const int* displacements, Datatype& oldtype,
                  MPI_Datatype& newtype);
void Type_create_hindexed(Count count, const int* blocklengths, const MPI_Aint* displacements,
                          Datatype& oldtype, MPI_Datatype& newtype);
void Type_create_indexed_block(Count count, int blocklength, const int* displacements,
                               Datatype& oldtype, MPI_Datatype& newtype);
void Type_create_hindexed_block(Count count, int blocklength, const MPI_Aint* displacements,
                                Datatype& oldtype, MPI_Datatype& newtype);
void Type_create_struct(Count count, const int* blocklengths, const MPI_Aint* displacements,
                        const MPI_Datatype* types, MPI_Datatype& newtype);
void Type_create_subarray(int ndims, const int* sizes, const int* subsizes, const int* starts,
                          int order, Datatype& oldtype, MPI_Datatype& newtype);
void Type_create_darray(int size, int rank, int ndims, const int* gsizes, const int* distribs,
                        const int* dargs, const int* psizes, int order, Datatype& oldtype,
                        MPI_Datatype& newtype);
void Type_create_resized(Datatype& oldtype, MPI_Aint lb, MPI_Aint extent, MPI_Datatype& newtype);
void Type_dup(Datatype& oldtype, MPI_Datatype& newtype);
void Type_commit(MPI_Datatype& datatype);
void Type_free(MPI_Datatype& datatype);

void Type_create_f90_real(int p, int r, MPI_Datatype& newtype);
void Type_create_f90_complex(int p, int r, MPI_Datatype& newtype);
void Type_create_f90_integer(int r, MPI_Datatype& newtype);
void Type_match_size(int typeclass, int size, MPI_Datatype& datatype);

void Pack(const void* inbuf, Count incount, Datatype& datatype, void* outbuf, int outsize,
          int& position, Comm& comm);
void Unpack(const void* inbuf, int insize, int& position, void* outbuf, Count outcount,
            Datatype& datatype, Comm& comm);
void Pack_size(Count incount, Datatype& datatype, Comm& comm, int& size);
void Pack_external(std::string_view datarep, const void* inbuf, Count incount, Datatype& datatype,
                   void* outbuf, MPI_Aint outsize, MPI_Aint& position);
void Unpack_external(std::string_view datarep, const void* inbuf, MPI_Aint insize,
                     MPI_Aint& position, void* outbuf, Count outcount, Datatype& datatype);
void Pack_external_size(std::string_view datarep, Count incount, Datatype& datatype,
                        MPI_Aint& size);

void Type_size(Datatype& datatype, int& size);
void Type_size_x(Datatype& datatype, MPI_Count& size);
void Type_get_extent(Datatype& datatype, MPI_Aint& lb, MPI_Aint& extent);
void Type_get_extent_x(Datatype& datatype, MPI_Count& lb, MPI_Count& extent);
void Type_get_true_extent(Datatype& datatype, MPI_Aint& true_lb, MPI_Aint& true_extent);
void Type_get_true_extent_x(Datatype& datatype, MPI_Count& true_lb, MPI_Count& true_extent);
void Get_address(const void* location, MPI_Aint& address);
void Type_get_envelope(Datatype& datatype, int& integers, int& addresses, int& datatypes,
                       int& combiner);
void Type_get_contents(Datatype& datatype, int max_integers, int max_addresses, int max_datatypes,
                       int* integers, MPI_Aint* addresses, MPI_Datatype* datatypes);
void Get_count(const MPI_Status& status, Datatype& datatype, int& count);
void Get_elements_x(const MPI_Status& status, Datatype& datatype, MPI_Count& count);
void Get_elements(const MPI_Status& status, Datatype& datatype, int& count);
void Status_set_elements_x(MPI_Status& status, Datatype& datatype, Count count);
void Status_set_elements(MPI_Status& status, Datatype& datatype, Count count);

}  // namespace plumb::mpi::api
