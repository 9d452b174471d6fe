#include "src/mpi/base/library.hpp"

namespace plumb::mpi {
namespace {

// The first static object to be made, and so the last to be destroyed.
[[gnu::init_priority(101)]] Library only_library;

int error_class_for(Kind kind) {
  constexpr int session_class = 78;  // MPI_ERR_SESSION, in Open MPI 5
  constexpr std::array<int, kinds> classes = {
      MPI_ERR_COMM, MPI_ERR_GROUP,  MPI_ERR_TYPE, MPI_ERR_OP,   MPI_ERR_REQUEST, MPI_ERR_REQUEST,
      MPI_ERR_INFO, MPI_ERR_KEYVAL, MPI_ERR_ARG,  MPI_ERR_FILE, MPI_ERR_WIN,     session_class};
  return classes[static_cast<size_t>(kind)];
}

}  // namespace

Library* const the_library = &only_library;

void reject_handle(Kind kind, const void* handle, const void* null_handle, const char* argument) {
  const int code = error_class_for(kind);
  const auto* slot = static_cast<const Slot*>(handle);
  if (!handle || handle == null_handle)
    raise(code, "{} is a null {} handle", argument, name_of(kind));
  if (slot->mark != Slot::mark_of(kind))
    raise(code, "{} is not a live {} handle; it may have been freed", argument, name_of(kind));
  if (slot->index < Slot::first_dynamic && !library().running)
    raise(code, "{} is used before MPI_Init or after MPI_Finalize", argument);
  if (slot->index < Slot::first_dynamic)
    raise(code, "{} is a predefined {} that is not available", argument, name_of(kind));
  raise(code, "{} is a {} handle that has been freed", argument, name_of(kind));
}

}  // namespace plumb::mpi
