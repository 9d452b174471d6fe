// The functions of namespace MPI that belong to no class, and its special addresses.

#include "src/abi/mpich/cxx/classes.hpp"

#pragma GCC visibility push(default)
namespace MPI {
namespace {

// Calls a C function whose last argument is its result.
template <class Result = int, class... Arguments>
Result result_of(auto function, Arguments... arguments) {
  Result result{};
  function(arguments..., &result);
  return result;
}

}  // namespace

void* BOTTOM = MPI_BOTTOM;
void* IN_PLACE = MPI_IN_PLACE;
const char** ARGV_NULL = nullptr;
const char*** ARGVS_NULL = nullptr;

void Init() { MPI_Init(nullptr, nullptr); }
void Init(int& argc, char**& argv) { MPI_Init(&argc, &argv); }
int Init_thread(int required) { return result_of(MPI_Init_thread, nullptr, nullptr, required); }
int Init_thread(int& argc, char**& argv, int required) {
  return result_of(MPI_Init_thread, &argc, &argv, required);
}
void Finalize() { MPI_Finalize(); }
bool Is_initialized() { return result_of(MPI_Initialized); }
bool Is_finalized() { return result_of(MPI_Finalized); }
bool Is_thread_main() { return result_of(MPI_Is_thread_main); }
int Query_thread() { return result_of(MPI_Query_thread); }
void Get_version(int& version, int& subversion) { MPI_Get_version(&version, &subversion); }
void Get_processor_name(char* name, int& length) { MPI_Get_processor_name(name, &length); }
double Wtime() { return MPI_Wtime(); }
double Wtick() { return MPI_Wtick(); }
void Pcontrol(int level, ...) { MPI_Pcontrol(level); }

void Compute_dims(int nodes, int count, int* dims) { MPI_Dims_create(nodes, count, dims); }
MPI_Aint Get_address(const void* location) {
  return result_of<MPI_Aint>(MPI_Get_address, location);
}
void* Alloc_mem(MPI_Aint size, const Info& info) {
  return result_of<void*>(MPI_Alloc_mem, size, info.handle);
}
void Free_mem(void* base) { MPI_Free_mem(base); }
void Attach_buffer(void* buffer, int size) { MPI_Buffer_attach(buffer, size); }
int Detach_buffer(void*& buffer) { return result_of(MPI_Buffer_detach, &buffer); }

int Add_error_class() { return result_of(MPI_Add_error_class); }
int Add_error_code(int error_class) { return result_of(MPI_Add_error_code, error_class); }
void Add_error_string(int code, const char* text) { MPI_Add_error_string(code, text); }
int Get_error_class(int code) { return result_of(MPI_Error_class, code); }
void Get_error_string(int code, char* text, int& length) { MPI_Error_string(code, text, &length); }

void Open_port(const Info& info, char* port) { MPI_Open_port(info.handle, port); }
void Close_port(const char* port) { MPI_Close_port(port); }
void Lookup_name(const char* service, const Info& info, char* port) {
  MPI_Lookup_name(service, info.handle, port);
}
void Publish_name(const char* service, const Info& info, const char* port) {
  MPI_Publish_name(service, info.handle, port);
}
void Unpublish_name(const char* service, const Info& info, const char* port) {
  MPI_Unpublish_name(service, info.handle, port);
}

// mpicxx.h calls this after a C function has failed. Its error handler has heard of that already.
void MPIR_Call_world_errhand(int /*code*/) {}
// And this before it asks for a datatype's name. Plumb's have theirs from the start.
void MPIR_CXX_InitDatatypeNames() {}

}  // namespace MPI
#pragma GCC visibility pop
