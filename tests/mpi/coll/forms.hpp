#pragma once

#include "tests/support/mpi_test.hpp"

namespace plumb::test {

enum class Form { blocking, nonblocking, persistent, persistent_extension };
inline constexpr Form all_forms[] = {Form::blocking, Form::nonblocking, Form::persistent,
                                     Form::persistent_extension};

template <class Blocking, class Nonblocking, class Init, class... Arguments>
int call_in_form(Form form, Blocking blocking, Nonblocking nonblocking, Init init, Init extension,
                 Arguments... arguments) {
  if (form == Form::blocking) return blocking(arguments...);
  MPI_Request request = MPI_REQUEST_NULL;
  int code = form == Form::nonblocking ? nonblocking(arguments..., &request)
                                       : (form == Form::persistent ? init : extension)(
                                             arguments..., MPI_INFO_NULL, &request);
  if (code == MPI_SUCCESS && form != Form::nonblocking) code = MPI_Start(&request);
  if (code == MPI_SUCCESS) code = MPI_Wait(&request, MPI_STATUS_IGNORE);
  if (request != MPI_REQUEST_NULL) MPI_Request_free(&request);
  return code;
}

#ifdef OPEN_MPI
#define OLDER_INIT(Name) MPIX_##Name##_init
#else
#define OLDER_INIT(Name) MPI_##Name##_init
#endif

// IN_FORM(form, Bcast, bcast, arguments...) runs the collective to its end, and gives its code.
#define IN_FORM(form, Name, name, ...)                                                          \
  plumb::test::call_in_form(form, MPI_##Name, MPI_I##name, MPI_##Name##_init, OLDER_INIT(Name), \
                            __VA_ARGS__)

}  // namespace plumb::test
