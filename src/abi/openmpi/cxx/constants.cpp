// The objects that the headers of the C++ bindings declare.

#include <mpi.h>

// Open MPI 4.1 exports it, but its header gives it no name.
extern "C" OMPI_DECLSPEC struct ompi_predefined_errhandler_t ompi_mpi_errors_throw_exceptions;

namespace MPI {

void* const BOTTOM = MPI_BOTTOM;
void* const IN_PLACE = MPI_IN_PLACE;
const char** ARGV_NULL = nullptr;
const char*** ARGVS_NULL = nullptr;
const char ompi_libcxx_version_string[] = "4.1.4";

const Errhandler ERRORS_ARE_FATAL(MPI_ERRORS_ARE_FATAL);
const Errhandler ERRORS_RETURN(MPI_ERRORS_RETURN);
const Errhandler ERRORS_THROW_EXCEPTIONS(OMPI_PREDEFINED_GLOBAL(MPI_Errhandler,
                                                                ompi_mpi_errors_throw_exceptions));
const Errhandler ERRHANDLER_NULL(MPI_ERRHANDLER_NULL);

const Datatype CHAR(MPI_CHAR);
const Datatype SHORT(MPI_SHORT);
const Datatype INT(MPI_INT);
const Datatype LONG(MPI_LONG);
const Datatype SIGNED_CHAR(MPI_SIGNED_CHAR);
const Datatype UNSIGNED_CHAR(MPI_UNSIGNED_CHAR);
const Datatype UNSIGNED_SHORT(MPI_UNSIGNED_SHORT);
const Datatype UNSIGNED(MPI_UNSIGNED);
const Datatype UNSIGNED_LONG(MPI_UNSIGNED_LONG);
const Datatype FLOAT(MPI_FLOAT);
const Datatype DOUBLE(MPI_DOUBLE);
const Datatype LONG_DOUBLE(MPI_LONG_DOUBLE);
const Datatype BYTE(MPI_BYTE);
const Datatype PACKED(MPI_PACKED);
const Datatype WCHAR(MPI_WCHAR);
const Datatype FLOAT_INT(MPI_FLOAT_INT);
const Datatype DOUBLE_INT(MPI_DOUBLE_INT);
const Datatype LONG_INT(MPI_LONG_INT);
const Datatype TWOINT(MPI_2INT);
const Datatype SHORT_INT(MPI_SHORT_INT);
const Datatype LONG_DOUBLE_INT(MPI_LONG_DOUBLE_INT);
const Datatype INTEGER(MPI_INTEGER);
const Datatype REAL(MPI_REAL);
const Datatype DOUBLE_PRECISION(MPI_DOUBLE_PRECISION);
const Datatype F_COMPLEX(MPI_COMPLEX);
const Datatype LOGICAL(MPI_LOGICAL);
const Datatype CHARACTER(MPI_CHARACTER);
const Datatype TWOREAL(MPI_2REAL);
const Datatype TWODOUBLE_PRECISION(MPI_2DOUBLE_PRECISION);
const Datatype TWOINTEGER(MPI_2INTEGER);
const Datatype INTEGER1(MPI_INTEGER1);
const Datatype INTEGER2(MPI_INTEGER2);
const Datatype INTEGER4(MPI_INTEGER4);
const Datatype REAL2(OMPI_PREDEFINED_GLOBAL(MPI_Datatype, ompi_mpi_real2));
const Datatype REAL4(MPI_REAL4);
const Datatype REAL8(MPI_REAL8);
const Datatype LONG_LONG(MPI_LONG_LONG);
const Datatype LONG_LONG_INT(MPI_LONG_LONG_INT);
const Datatype UNSIGNED_LONG_LONG(MPI_UNSIGNED_LONG_LONG);
const Datatype BOOL(MPI_CXX_BOOL);
const Datatype COMPLEX(MPI_CXX_FLOAT_COMPLEX);
const Datatype DOUBLE_COMPLEX(MPI_CXX_DOUBLE_COMPLEX);
const Datatype F_DOUBLE_COMPLEX(MPI_DOUBLE_COMPLEX);
const Datatype LONG_DOUBLE_COMPLEX(MPI_CXX_LONG_DOUBLE_COMPLEX);
const Datatype DATATYPE_NULL(MPI_DATATYPE_NULL);

Intracomm COMM_WORLD(MPI_COMM_WORLD);
Intracomm COMM_SELF(MPI_COMM_SELF);

const Op MAX(MPI_MAX);
const Op MIN(MPI_MIN);
const Op SUM(MPI_SUM);
const Op PROD(MPI_PROD);
const Op MAXLOC(MPI_MAXLOC);
const Op MINLOC(MPI_MINLOC);
const Op BAND(MPI_BAND);
const Op BOR(MPI_BOR);
const Op BXOR(MPI_BXOR);
const Op LAND(MPI_LAND);
const Op LOR(MPI_LOR);
const Op LXOR(MPI_LXOR);
const Op REPLACE(MPI_REPLACE);
const Op OP_NULL(MPI_OP_NULL);

const Group GROUP_NULL(MPI_GROUP_NULL);
const Group GROUP_EMPTY(MPI_GROUP_EMPTY);

const Win WIN_NULL(MPI_WIN_NULL);

const Info INFO_NULL(MPI_INFO_NULL);

Comm_Null COMM_NULL(MPI_COMM_NULL);

Request REQUEST_NULL(MPI_REQUEST_NULL);

const File FILE_NULL(MPI_FILE_NULL);

}  // namespace MPI
