#pragma once

#include "src/mpi/info/info.hpp"
#include "src/mpi/runtime/chapter.hpp"

// The tool interface works before init and after finalize, and never calls an error handler, so
// each function takes its C arguments unchecked and returns its own code.
namespace plumb::mpi::api {

int T_init_thread(int required, int* provided);
int T_finalize();

int T_enum_get_info(ToolHandle enumtype, int* num, char* name, int* name_len);
int T_enum_get_item(ToolHandle enumtype, int index, int* value, char* name, int* name_len);

int T_cvar_get_num(int* num_cvar);
int T_cvar_get_info(int cvar_index, char* name, int* name_len, int* verbosity,
                    DatatypeHandle* datatype, ToolHandle* enumtype, char* desc, int* desc_len,
                    int* bind, int* scope);
int T_cvar_get_index(const char* name, int* cvar_index);
int T_cvar_handle_alloc(int cvar_index, void* obj_handle, ToolHandle* handle, int* count);
int T_cvar_handle_free(ToolHandle* handle);
int T_cvar_read(ToolHandle handle, void* buf);
int T_cvar_write(ToolHandle handle, const void* buf);

int T_pvar_get_num(int* num_pvar);
int T_pvar_get_info(int pvar_index, char* name, int* name_len, int* verbosity, int* var_class,
                    DatatypeHandle* datatype, ToolHandle* enumtype, char* desc, int* desc_len,
                    int* bind, int* readonly, int* continuous, int* atomic);
int T_pvar_get_index(const char* name, int var_class, int* pvar_index);
int T_pvar_session_create(ToolHandle* session);
int T_pvar_session_free(ToolHandle* session);
int T_pvar_handle_alloc(ToolHandle session, int pvar_index, void* obj_handle, ToolHandle* handle,
                        int* count);
int T_pvar_handle_free(ToolHandle session, ToolHandle* handle);
int T_pvar_start(const Front& front, ToolHandle session, ToolHandle handle);
int T_pvar_stop(const Front& front, ToolHandle session, ToolHandle handle);
int T_pvar_read(ToolHandle session, ToolHandle handle, void* buf);
int T_pvar_write(ToolHandle session, ToolHandle handle, const void* buf);
int T_pvar_reset(const Front& front, ToolHandle session, ToolHandle handle);
int T_pvar_readreset(ToolHandle session, ToolHandle handle, void* buf);

int T_source_get_num(int* num_sources);
int T_source_get_info(int source_index, char* name, int* name_len, char* desc, int* desc_len,
                      int* ordering, int64_t* ticks_per_second, int64_t* max_ticks,
                      InfoHandle* info);
int T_source_get_timestamp(int source_index, int64_t* timestamp);
int T_event_get_num(int* num_events);
int T_event_get_index(const char* name, int* event_index);
int T_event_get_info(int event_index, char* name, int* name_len, int* verbosity,
                     DatatypeList datatypes, int64_t* displacements, int* num_elements,
                     ToolHandle* enumtype, InfoHandle* info, char* desc, int* desc_len, int* bind);
int T_event_handle_alloc(const Front& front, int event_index, void* obj_handle, Info* info,
                         ToolHandle* registration);
int T_event_handle_free(ToolHandle registration, void* user_data, AnyFunction* free_cb_function);
int T_event_handle_set_info(ToolHandle registration, Info* info);
int T_event_handle_get_info(ToolHandle registration, InfoHandle* info_used);
int T_event_register_callback(ToolHandle registration, int cb_safety, Info* info, void* user_data,
                              AnyFunction* function);
int T_event_callback_set_info(ToolHandle registration, int cb_safety, Info* info);
int T_event_callback_get_info(ToolHandle registration, int cb_safety, InfoHandle* info_used);
int T_event_set_dropped_handler(ToolHandle registration, AnyFunction* function);
int T_event_read(ToolHandle instance, int element_index, void* buffer);
int T_event_copy(ToolHandle instance, void* buffer);
int T_event_get_timestamp(ToolHandle instance, int64_t* timestamp);
int T_event_get_source(ToolHandle instance, int* source_index);

int T_category_get_num(int* num_cat);
int T_category_get_info(int cat_index, char* name, int* name_len, char* desc, int* desc_len,
                        int* num_cvars, int* num_pvars, int* num_categories);
int T_category_get_index(const char* name, int* cat_index);
int T_category_get_cvars(int cat_index, int len, int* indices);
int T_category_get_pvars(int cat_index, int len, int* indices);
int T_category_get_num_events(int cat_index, int* num_events);
int T_category_get_events(int cat_index, int len, int* indices);
int T_category_get_categories(int cat_index, int len, int* indices);
int T_category_changed(int* stamp);

}  // namespace plumb::mpi::api

namespace plumb::mpi {

std::unique_ptr<Chapter> open_leak_scopes();
std::unique_ptr<Chapter> open_sent_messages();

}  // namespace plumb::mpi
