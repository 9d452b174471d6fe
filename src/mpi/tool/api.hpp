#pragma once

#include "src/mpi/base/library.hpp"

// The tool interface works before init and after finalize, and never calls an error handler, so
// each function takes its C arguments unchecked and returns its own code.
namespace plumb::mpi::api {

int T_init_thread(int required, int* provided);
int T_finalize();

int T_enum_get_info(MPI_T_enum enumtype, int* num, char* name, int* name_len);
int T_enum_get_item(MPI_T_enum enumtype, int index, int* value, char* name, int* name_len);

int T_cvar_get_num(int* num_cvar);
int T_cvar_get_info(int cvar_index, char* name, int* name_len, int* verbosity,
                    MPI_Datatype* datatype, MPI_T_enum* enumtype, char* desc, int* desc_len,
                    int* bind, int* scope);
int T_cvar_get_index(const char* name, int* cvar_index);
int T_cvar_handle_alloc(int cvar_index, void* obj_handle, MPI_T_cvar_handle* handle, int* count);
int T_cvar_handle_free(MPI_T_cvar_handle* handle);
int T_cvar_read(MPI_T_cvar_handle handle, void* buf);
int T_cvar_write(MPI_T_cvar_handle handle, const void* buf);

int T_pvar_get_num(int* num_pvar);
int T_pvar_get_info(int pvar_index, char* name, int* name_len, int* verbosity, int* var_class,
                    MPI_Datatype* datatype, MPI_T_enum* enumtype, char* desc, int* desc_len,
                    int* bind, int* readonly, int* continuous, int* atomic);
int T_pvar_get_index(const char* name, int var_class, int* pvar_index);
int T_pvar_session_create(MPI_T_pvar_session* session);
int T_pvar_session_free(MPI_T_pvar_session* session);
int T_pvar_handle_alloc(MPI_T_pvar_session session, int pvar_index, void* obj_handle,
                        MPI_T_pvar_handle* handle, int* count);
int T_pvar_handle_free(MPI_T_pvar_session session, MPI_T_pvar_handle* handle);
int T_pvar_start(MPI_T_pvar_session session, MPI_T_pvar_handle handle);
int T_pvar_stop(MPI_T_pvar_session session, MPI_T_pvar_handle handle);
int T_pvar_read(MPI_T_pvar_session session, MPI_T_pvar_handle handle, void* buf);
int T_pvar_write(MPI_T_pvar_session session, MPI_T_pvar_handle handle, const void* buf);
int T_pvar_reset(MPI_T_pvar_session session, MPI_T_pvar_handle handle);
int T_pvar_readreset(MPI_T_pvar_session session, MPI_T_pvar_handle handle, void* buf);

int T_category_get_num(int* num_cat);
int T_category_get_info(int cat_index, char* name, int* name_len, char* desc, int* desc_len,
                        int* num_cvars, int* num_pvars, int* num_categories);
int T_category_get_index(const char* name, int* cat_index);
int T_category_get_cvars(int cat_index, int len, int* indices);
int T_category_get_pvars(int cat_index, int len, int* indices);
int T_category_get_categories(int cat_index, int len, int* indices);
int T_category_changed(int* stamp);

}  // namespace plumb::mpi::api
