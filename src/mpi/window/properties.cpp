#include "src/mpi/window/api.hpp"
#include "src/mpi/window/endpoint.hpp"
#include "src/mpi/window/hints.hpp"

namespace plumb::mpi::api {

void Win_shared_query(Window& win, int rank, int64_t& size, int64_t& disp_unit, void* baseptr) {
  const Endpoint& endpoint = win.endpoint();
  if (endpoint.exposure().is_dynamic())
    raise(MPI_ERR_RMA_FLAVOR, "the window was made by MPI_Win_create_dynamic");
  if (!baseptr) raise(MPI_ERR_ARG, "baseptr is a null pointer");
  if (rank == MPI_PROC_NULL) {
    rank = 0;
    while (rank + 1 < endpoint.comm().size() && endpoint.parts()[rank].bytes == 0) ++rank;
  }
  endpoint.check_rank(rank, "rank");
  void* base = endpoint.reported_base(rank);
  if (rank == endpoint.comm().rank()) base = endpoint.exposure().base;
  size = base ? endpoint.parts()[rank].bytes : 0;
  disp_unit = endpoint.parts()[rank].unit;
  std::memcpy(baseptr, &base, sizeof base);
}

void Win_get_group(Window& win, GroupHandle& group) {
  group = publish_group_of(win.endpoint().comm());
}

void Win_set_info(Window& win, Info* info) {
  if (info) update_window_hints(win.hints(), *info);
}

void Win_get_info(Window& win, InfoHandle& info_used) { info_used = publish(win.hints().clone()); }

void Win_create_errhandler(const Front& front, AnyFunction* function,
                           ErrhandlerHandle& errhandler) {
  errhandler = create_error_handler(front, Kind::window, {function});
}

void Win_set_errhandler(Window& win, ErrorHandler& errhandler) {
  win.set_error_handler(suitable_error_handler(errhandler, Kind::window));
}

void Win_get_errhandler(Window& win, ErrhandlerHandle& errhandler) {
  errhandler = publish(*win.error_handler());
}

void Win_call_errhandler(const Front& front, Window& /*win*/, int errorcode) {
  call_error_handler(front, errorcode);
}

}  // namespace plumb::mpi::api
