#include "src/mpi/base/library.hpp"

#include "src/mpi/base/argument.hpp"

namespace plumb::mpi {
namespace {

int error_class_for(Kind kind) {
  constexpr std::array<int, kinds> classes = {MPI_ERR_COMM, MPI_ERR_GROUP,   MPI_ERR_TYPE,
                                              MPI_ERR_OP,   MPI_ERR_REQUEST, MPI_ERR_REQUEST,
                                              MPI_ERR_INFO, MPI_ERR_KEYVAL,  MPI_ERR_ERRHANDLER,
                                              MPI_ERR_FILE, MPI_ERR_WIN,     MPI_ERR_SESSION};
  return classes[static_cast<size_t>(kind)];
}

}  // namespace

// The first static object to be made, and so the last to be destroyed.
[[gnu::init_priority(101)]] Library the_library;

void reject_null(const char* argument) { raise(MPI_ERR_ARG, "{} is a null pointer", argument); }

void reject_handle(Kind kind, const Slot* slot, bool is_null, const char* argument) {
  const int code = error_class_for(kind);
  if (!slot || is_null) raise(code, "{} is a null {} handle", argument, name_of(kind));
  if (slot->mark != Slot::mark_of(kind))
    raise(code, "{} is not a live {} handle; it may have been freed", argument, name_of(kind));
  if (slot->is_predefined() && !library().running)
    raise(code, "{} is used before MPI_Init or after MPI_Finalize", argument);
  if (slot->is_predefined())
    raise(code, "{} is a predefined {} that is not available", argument, name_of(kind));
  raise(code, "{} is a {} handle that has been freed", argument, name_of(kind));
}

}  // namespace plumb::mpi
