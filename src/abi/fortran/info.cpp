// Strings whose length is an argument. C counts a terminating null character, and Fortran does not.

#include <algorithm>

#include "src/abi/fortran/arguments.hpp"

namespace plumb::fortran {
namespace {

// A program that asks only for a length may pass no real string, and then the hidden length is
// arbitrary, perhaps negative. Only a negative `room` is the program's error.
int usable_length(int room, int hidden_length) {
  return std::min(room, std::max(hidden_length, 0));
}

// For the calls that take the room in `*room`, fill that much, and give back the length needed.
// With no room the string is left alone.
template <class Call>
int fetch_string(MPI_Fint* room, char* target, int target_length, Call call) {
  const int usable = usable_length(*room, target_length);
  std::string text(std::max(usable, 0), '\0');
  int length = usable > 0 ? usable + 1 : usable;
  int found = 1;
  const int code = call(&length, text.data(), &found);
  if (code != MPI_SUCCESS || !found) return code;
  if (usable > 0) store_padded(text.c_str(), target, target_length);
  *room = length - 1;
  return code;
}

}  // namespace

extern "C" {

void plumb_mpi_info_get(const MPI_Fint* info, const char* key, const MPI_Fint* valuelen,
                        char* value, MPI_Fint* flag, MPI_Fint* ierror, int key_length,
                        int value_length) {
  const int usable = usable_length(*valuelen, value_length);
  std::string text(std::max(usable, 0), '\0');
  const int code =
      PMPI_Info_get(Info::to_c(*info), trimmed(key, key_length).c_str(), usable, text.data(), flag);
  if (code == MPI_SUCCESS && *flag) store_padded(text.c_str(), value, value_length);
  finish(ierror, code);
}
PLUMB_FORTRAN_NAMES(mpi_info_get, MPI_INFO_GET, MPI_Info_get)

void plumb_mpi_info_get_string(const MPI_Fint* info, const char* key, MPI_Fint* buflen, char* value,
                               MPI_Fint* flag, MPI_Fint* ierror, int key_length, int value_length) {
  finish(ierror, fetch_string(buflen, value, value_length, [&](int* room, char* text, int* found) {
           const int code = PMPI_Info_get_string(
               Info::to_c(*info), trimmed(key, key_length).c_str(), room, text, found);
           *flag = *found;
           return code;
         }));
}
PLUMB_FORTRAN_NAMES(mpi_info_get_string, MPI_INFO_GET_STRING, MPI_Info_get_string)

void plumb_mpi_info_create_env(MPI_Fint* info, MPI_Fint* ierror) {
  finish(ierror, PMPI_Info_create_env(0, nullptr, HandleResult<Info>(info, Access::write)));
}
PLUMB_FORTRAN_NAMES(mpi_info_create_env, MPI_INFO_CREATE_ENV, MPI_Info_create_env)

void plumb_mpi_session_get_nth_pset(const MPI_Fint* session, const MPI_Fint* info,
                                    const MPI_Fint* n, MPI_Fint* pset_len, char* pset_name,
                                    MPI_Fint* ierror, int name_length) {
  finish(ierror, fetch_string(pset_len, pset_name, name_length, [&](int* room, char* text, int*) {
           return PMPI_Session_get_nth_pset(Session::to_c(*session), Info::to_c(*info), *n, room,
                                            text);
         }));
}
PLUMB_FORTRAN_NAMES(mpi_session_get_nth_pset, MPI_SESSION_GET_NTH_PSET, MPI_Session_get_nth_pset)
}
}  // namespace plumb::fortran
