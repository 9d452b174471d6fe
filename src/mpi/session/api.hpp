#pragma once

#include "src/mpi/session/session.hpp"

namespace plumb::mpi::api {

void Session_finalize(MPI_Session& session);
void Session_get_info(Session& session, MPI_Info& info_used);
void Session_set_info(Session& session, Info* info);
void Session_get_num_psets(Session& session, Info* info, int& npset_names);
void Session_get_nth_pset(Session& session, Info* info, int n, int& len, char* pset_name);
void Session_get_pset_info(Session& session, std::string_view pset_name, MPI_Info& info);
void Group_from_session_pset(Session& session, std::string_view pset_name, MPI_Group& newgroup);

void Session_create_errhandler(MPI_Session_errhandler_function* function,
                               MPI_Errhandler& errhandler);
void Session_set_errhandler(Session& session, ErrorHandler& errhandler);
void Session_get_errhandler(Session& session, MPI_Errhandler& errhandler);
void Session_call_errhandler(Session& session, int errorcode);

// These check their own arguments, since their errors go to `errhandler`.
void Session_init(MPI_Info info, ErrorHandler* errhandler, MPI_Session* session);
void Comm_create_from_group(MPI_Group group, const char* stringtag, MPI_Info info,
                            ErrorHandler* errhandler, MPI_Comm* newcomm);
void Intercomm_create_from_groups(MPI_Group local_group, int local_leader, MPI_Group remote_group,
                                  int remote_leader, const char* stringtag, MPI_Info info,
                                  ErrorHandler* errhandler, MPI_Comm* newintercomm);

}  // namespace plumb::mpi::api
