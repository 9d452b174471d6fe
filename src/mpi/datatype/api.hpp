#pragma once

#include "src/mpi/base/argument.hpp"
#include "src/mpi/base/status.hpp"
#include "src/mpi/datatype/datatype.hpp"
#include "src/mpi/runtime/chapter.hpp"

namespace plumb::mpi {
class Comm;
}

namespace plumb::mpi::api {

void Type_contiguous(CountForm form, Count count, Datatype& oldtype, DatatypeHandle& newtype);
void Type_vector(CountForm form, Count count, int64_t blocklength, int64_t stride,
                 Datatype& oldtype, DatatypeHandle& newtype);
void Type_create_hvector(CountForm form, Count count, int64_t blocklength, int64_t stride,
                         Datatype& oldtype, DatatypeHandle& newtype);
void Type_indexed(CountForm form, Count count, Integers blocklengths, Integers displacements,
                  Datatype& oldtype, DatatypeHandle& newtype);
void Type_create_hindexed(CountForm form, Count count, Integers blocklengths,
                          Integers displacements, Datatype& oldtype, DatatypeHandle& newtype);
void Type_create_indexed_block(CountForm form, Count count, int64_t blocklength,
                               Integers displacements, Datatype& oldtype, DatatypeHandle& newtype);
void Type_create_hindexed_block(CountForm form, Count count, int64_t blocklength,
                                Integers displacements, Datatype& oldtype, DatatypeHandle& newtype);
void Type_create_struct(CountForm form, Count count, Integers blocklengths, Integers displacements,
                        DatatypeList types, DatatypeHandle& newtype);
void Type_create_subarray(CountForm form, int ndims, Integers sizes, Integers subsizes,
                          Integers starts, int order, Datatype& oldtype, DatatypeHandle& newtype);
void Type_create_darray(const Front& front, CountForm form, int size, int rank, int ndims,
                        Integers gsizes, Integers distribs, Integers dargs, Integers psizes,
                        int order, Datatype& oldtype, DatatypeHandle& newtype);
void Type_create_resized(CountForm form, Datatype& oldtype, int64_t lb, int64_t extent,
                         DatatypeHandle& newtype);
void Type_dup(Datatype& oldtype, DatatypeHandle& newtype);
void Type_commit(DatatypeHandle& datatype);
void Type_free(DatatypeHandle& datatype);

void Type_create_f90_real(int p, int r, DatatypeHandle& newtype);
void Type_create_f90_complex(int p, int r, DatatypeHandle& newtype);
void Type_create_f90_integer(int r, DatatypeHandle& newtype);
void Type_match_size(const Front& front, int typeclass, int size, DatatypeHandle& datatype);

void Pack(const void* inbuf, Count incount, Datatype& datatype, void* outbuf, int64_t outsize,
          int64_t& position, Comm& comm);
void Unpack(const void* inbuf, int64_t insize, int64_t& position, void* outbuf, Count outcount,
            Datatype& datatype, Comm& comm);
void Pack_size(Count incount, Datatype& datatype, Comm& comm, int64_t& size);
void Pack_external(std::string_view datarep, const void* inbuf, Count incount, Datatype& datatype,
                   void* outbuf, int64_t outsize, int64_t& position);
void Unpack_external(std::string_view datarep, const void* inbuf, int64_t insize, int64_t& position,
                     void* outbuf, Count outcount, Datatype& datatype);
void Pack_external_size(std::string_view datarep, Count incount, Datatype& datatype, int64_t& size);

void Type_size(Datatype& datatype, int64_t& size);
void Type_get_extent(Datatype& datatype, int64_t& lb, int64_t& extent);
void Type_get_true_extent(Datatype& datatype, int64_t& true_lb, int64_t& true_extent);
void Get_address(const void* location, int64_t& address);
void Type_get_value_index(Datatype& value_type, Datatype& index_type, DatatypeHandle& pair_type);
// Removed in MPI-3.0.
void Type_extent(Datatype& datatype, int64_t& extent);
void Type_lb(Datatype& datatype, int64_t& lb);
void Type_ub(Datatype& datatype, int64_t& ub);

void Type_get_envelope(Datatype& datatype, int& integers, int& addresses, int& datatypes,
                       int& combiner);
void Type_get_envelope_c(Datatype& datatype, int64_t& integers, int64_t& addresses,
                         int64_t& large_counts, int64_t& datatypes, int& combiner);
void Type_get_contents(const Front& front, Datatype& datatype, int max_integers, int max_addresses,
                       int max_datatypes, int* integers, int64_t* addresses,
                       DatatypeList datatypes);
void Type_get_contents_c(const Front& front, Datatype& datatype, int64_t max_integers,
                         int64_t max_addresses, int64_t max_large_counts, int64_t max_datatypes,
                         int* integers, int64_t* addresses, int64_t* large_counts,
                         DatatypeList datatypes);

void Get_count(const Status& status, Datatype& datatype, int64_t& count);
void Get_elements(const Status& status, Datatype& datatype, int64_t& count);
void Status_set_elements(Status& status, Datatype& datatype, Count count);

}  // namespace plumb::mpi::api

namespace plumb::mpi {

std::unique_ptr<Chapter> open_kind_types();

}  // namespace plumb::mpi
