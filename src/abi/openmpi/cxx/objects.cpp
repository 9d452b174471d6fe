// The few members that Open MPI's headers do not define inline.

#include <mpi.h>

#include <memory>

MPI::Comm::Comm() = default;
MPI::Comm::Comm(const Comm_Null& data) : Comm_Null(data) {}

void MPI::Datatype::Free() { MPI_Type_free(&mpi_datatype); }
void MPI::Win::Free() { MPI_Win_free(&mpi_win); }
void MPI::File::Close() { MPI_File_close(&mpi_file); }

void ompi_mpi_cxx_op_intercept(void* invec, void* outvec, int* len, MPI_Datatype* datatype,
                               MPI_User_function* fn) {
  auto* function = reinterpret_cast<MPI::User_function*>(reinterpret_cast<void (*)()>(fn));
  function(invec, outvec, *len, MPI::Datatype(*datatype));
}

int ompi_mpi_cxx_grequest_query_fn_intercept(void* state, MPI_Status* status) {
  const auto& request = *static_cast<MPI::Grequest::Intercept_data_t*>(state);
  MPI::Status result(*status);
  const int code = request.id_cxx_query_fn(request.id_extra, result);
  *status = result;
  return code;
}

// MPI::Grequest::Start allocated the state.
int ompi_mpi_cxx_grequest_free_fn_intercept(void* state) {
  const std::unique_ptr<MPI::Grequest::Intercept_data_t> request(
      static_cast<MPI::Grequest::Intercept_data_t*>(state));
  return request->id_cxx_free_fn(request->id_extra);
}

int ompi_mpi_cxx_grequest_cancel_fn_intercept(void* state, int canceled) {
  const auto& request = *static_cast<MPI::Grequest::Intercept_data_t*>(state);
  return request.id_cxx_cancel_fn(request.id_extra, canceled != 0);
}
