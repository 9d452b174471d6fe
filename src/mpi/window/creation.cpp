#include "src/mpi/comm/agreement.hpp"
#include "src/mpi/construction/construction.hpp"
#include "src/mpi/memory/blocks.hpp"
#include "src/mpi/window/api.hpp"
#include "src/mpi/window/checked.hpp"
#include "src/mpi/window/endpoint.hpp"
#include "src/mpi/window/hints.hpp"

namespace plumb::mpi {
namespace {

void check_exposure(const Exposure& exposure) {
  // Older programs expose their whole address space from MPI_BOTTOM, but none maps this much of it.
  constexpr int64_t first_page = 4096;
  if (exposure.bytes < 0) raise(MPI_ERR_SIZE, "size is {}, which is negative", exposure.bytes);
  if (!exposure.is_allocated() && !exposure.base && exposure.bytes != 0 &&
      exposure.bytes <= first_page)
    raise(MPI_ERR_BASE, "base is a null pointer, but size is {}", exposure.bytes);
  if (exposure.unit <= 0)
    raise(MPI_ERR_DISP, "disp_unit is {}, which is not positive", exposure.unit);
}

// `baseptr` matters only where the library provides the memory.
void create_window(Comm& parent, const Exposure& exposure, InfoHandle info, void* baseptr,
                   WinHandle* win) {
  if (win) *win = MPI_WIN_NULL;
  parent.require_intra();
  Ref<Comm> comm;
  Ref<Info> hints;
  Arrangement arrangement{};
  all_or_none(parent.geometry(), [&] {
    comm = private_duplicate(parent);
    check_exposure(exposure);
    if (!win) raise(MPI_ERR_ARG, "win is a null pointer");
    if (exposure.is_allocated() && !baseptr) raise(MPI_ERR_ARG, "baseptr is a null pointer");
    const Info* given = resolve_optional<Info>(info, "info");
    hints = initial_window_hints(exposure, given);
    arrangement.contiguous = wants_contiguous_memory(*hints);
    if (exposure.is_allocated())
      arrangement.alignment = std::min<size_t>(memory_alignment(given), size_t{1} << 62);
  });
  auto endpoint = std::make_unique<Endpoint>(std::move(comm), exposure, arrangement);
  if (exposure.is_allocated()) std::memcpy(baseptr, &endpoint->exposure().base, sizeof(void*));
  *win = publish(make_ref<Window>(std::move(endpoint), std::move(hints)));
}

Path& dynamic_path(Window& win) {
  if (!win.endpoint().exposure().is_dynamic())
    raise(MPI_ERR_RMA_FLAVOR, "the window was not made by MPI_Win_create_dynamic");
  return win.endpoint().path();
}

}  // namespace

namespace api {

void Win_create(void* base, int64_t size, int64_t disp_unit, InfoHandle info, Comm& comm,
                WinHandle* win) {
  create_window(comm, {base, size, disp_unit, MPI_WIN_FLAVOR_CREATE}, info, nullptr, win);
}

void Win_allocate(int64_t size, int64_t disp_unit, InfoHandle info, Comm& comm, void* baseptr,
                  WinHandle* win) {
  create_window(comm, {nullptr, size, disp_unit, MPI_WIN_FLAVOR_ALLOCATE}, info, baseptr, win);
}

void Win_allocate_shared(int64_t size, int64_t disp_unit, InfoHandle info, Comm& comm,
                         void* baseptr, WinHandle* win) {
  create_window(comm, {nullptr, size, disp_unit, MPI_WIN_FLAVOR_SHARED}, info, baseptr, win);
}

void Win_create_dynamic(InfoHandle info, Comm& comm, WinHandle* win) {
  create_window(comm, {nullptr, 0, 1, MPI_WIN_FLAVOR_DYNAMIC}, info, nullptr, win);
}

void Win_free(WinHandle& win) {
  Window& window = resolve<Window>(win, "win");
  Endpoint& endpoint = window.endpoint();
  // Delete callbacks may free the window's memory, so no rank may still be using it.
  check::synchronize(window, {WindowSync::free}, [&] {
    endpoint.epochs().leave();
    wait_for_all(endpoint.comm());
  });
  std::optional<Failure> failure;
  try {
    window.attributes().delete_all(window);
    endpoint.path().report();
  } catch (...) {
    failure = current_failure();
    failure->owner = Ref<Object>(window);
  }
  // The other ranks go ahead, so this one must too.
  window.close();
  retire<Window>(win, "win");
  if (failure) throw *failure;
}

void Win_attach(Window& win, void* base, int64_t size) {
  Path& path = dynamic_path(win);
  if (size < 0) raise(MPI_ERR_SIZE, "size is {}, which is negative", size);
  if (!base && size != 0) raise(MPI_ERR_BASE, "base is a null pointer, but size is {}", size);
  path.attach(base, size);
}

void Win_detach(Window& win, const void* base) { dynamic_path(win).detach(base); }

}  // namespace api
}  // namespace plumb::mpi
