#pragma once

#include "src/mpi/session/session.hpp"

namespace plumb::mpi::api {

void Session_finalize(SessionHandle& session);
void Session_get_info(Session& session, InfoHandle& info_used);
void Session_set_info(Session& session, Info* info);
void Session_get_num_psets(Session& session, Info* info, int& npset_names);
void Session_get_nth_pset(Session& session, Info* info, int n, int& len, char* pset_name);
void Session_get_pset_info(Session& session, std::string_view pset_name, InfoHandle& info);
void Group_from_session_pset(Session& session, std::string_view pset_name, GroupHandle& newgroup);

void Session_attach_buffer(const Front& front, Session& session, void* buffer, int64_t size);
void Session_detach_buffer(Session& session, void* buffer_addr, int64_t& size);
void Session_flush_buffer(Session& session);
void Session_iflush_buffer(Session& session, RequestHandle& request);
void Session_create_errhandler(const Front& front, AnyFunction* function,
                               ErrhandlerHandle& errhandler);
void Session_set_errhandler(Session& session, ErrorHandler& errhandler);
void Session_get_errhandler(Session& session, ErrhandlerHandle& errhandler);
void Session_call_errhandler(const Front& front, Session& session, int errorcode);

// These check their own arguments, since their errors go to `errhandler`.
void Session_init(InfoHandle info, ErrorHandler* errhandler, SessionHandle* session);
void Comm_create_from_group(const Front& front, GroupHandle group, const char* stringtag,
                            InfoHandle info, ErrorHandler* errhandler, CommHandle* newcomm);
void Intercomm_create_from_groups(const Front& front, GroupHandle local_group, int local_leader,
                                  GroupHandle remote_group, int remote_leader,
                                  const char* stringtag, InfoHandle info, ErrorHandler* errhandler,
                                  CommHandle* newintercomm);

}  // namespace plumb::mpi::api
