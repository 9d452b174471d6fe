#include "device/collective/collectives.hpp"
#include "src/mpi/comm/agreement.hpp"
#include "src/mpi/file/api.hpp"
#include "src/mpi/file/observed.hpp"
#include "src/mpi/runtime/runtime.hpp"

namespace plumb::mpi {
namespace {

// Where a seek leads, in bytes of the view's stream.
size_t seek_target(File& file, size_t current, int64_t offset, int whence) {
  const FileView& view = *file.view;
  size_t origin = 0;
  if (whence == MPI_SEEK_CUR)
    origin = current;
  else if (whence == MPI_SEEK_END)
    origin = view.end_of_file(file.storage.size());
  else if (whence != MPI_SEEK_SET)
    raise(MPI_ERR_ARG, "whence is {}, which is none of MPI_SEEK_SET, _CUR and _END", whence);
  const __int128_t target = static_cast<__int128_t>(offset) * view.etype_bytes() + origin;
  if (target < 0 || target > INT64_MAX)
    raise(MPI_ERR_ARG, "offset is {}, which leads {} the file", offset,
          target < 0 ? "before the start of" : "past the largest position of");
  return static_cast<size_t>(target);
}

size_t shared_offset(File& file) { return file.shared_pointer().fetch_add(0); }

// Collective. The shared pointer's position in the file, once no rank is using it.
int64_t settled_shared_position(File& file) {
  Operation operation(file.geometry(), Operation::internal);
  run_blocking(barrier(Team(operation)));
  size_t offset = file.geometry().rank() == 0 ? shared_offset(file) : 0;
  run_blocking(broadcast(Team(operation), Buffer::of(offset), 0));
  return file.view->position_of(offset);
}

}  // namespace

void api::File_set_view(const Front& front, File& fh, int64_t disp, DatatypeHandle etype,
                        DatatypeHandle filetype, const char* datarep, Info* info) {
  announce_collective(fh);
  fh.finish_accesses();
  const bool is_sequential = (fh.mode() & MPI_MODE_SEQUENTIAL) != 0;
  const int64_t current = is_sequential ? settled_shared_position(fh) : 0;
  Ref<const FileView> view;
  Agreement agreement;
  agreement.attempt([&] {
    if (disp == front.displacement_current && !is_sequential)
      raise(MPI_ERR_ARG, "disp is MPI_DISPLACEMENT_CURRENT, which needs MPI_MODE_SEQUENTIAL");
    if (!datarep) raise(MPI_ERR_ARG, "datarep is a null pointer");
    view = make_ref<FileView>(
        disp == front.displacement_current ? current : disp, resolve<Datatype>(etype, "etype"),
        resolve<Datatype>(filetype, "filetype"), Representation::find(datarep));
    agreement.require_same(static_cast<int64_t>(std::hash<std::string_view>()(datarep)), "datarep");
  });
  agreement.reach(fh.geometry());

  fh.view = view;
  fh.hints.apply(info, fh.geometry().size());
  const Tiling& tiling = view->tiling();
  fh.sieving.expect_short_runs(fh.hints.sieves_writes && (tiling.tile().size() == 0 ||
                                                          tiling.run_bytes() <= short_run_bytes));
  fh.individual_pointer = 0;
  if (fh.geometry().rank() == 0) fh.shared_pointer().store(0);
  // No rank may use the shared pointer before it has been reset.
  Agreement().reach(fh.geometry());
}

void api::File_get_view(File& fh, int64_t& disp, DatatypeHandle& etype, DatatypeHandle& filetype,
                        char& datarep) {
  const std::string& name = fh.view->representation().name();
  std::memcpy(&datarep, name.c_str(), name.size() + 1);
  disp = fh.view->tiling().displacement();
  etype = publish_equivalent(fh.view->etype());
  filetype = publish_equivalent(fh.view->filetype());
}

void api::File_get_type_extent(File& fh, Datatype& datatype, int64_t& extent) {
  const Ref<const FileView> view = fh.view;
  extent = view->representation().map_in_file(datatype).extent();
}

void api::File_seek(File& fh, int64_t offset, int whence) {
  fh.individual_pointer = seek_target(fh, fh.individual_pointer, offset, whence);
}

void api::File_get_position(File& fh, int64_t& offset) {
  offset = fh.view->etypes_in(fh.individual_pointer);
}

void api::File_get_byte_offset(File& fh, int64_t offset, int64_t& disp) {
  disp = fh.view->position_of(fh.view->bytes_of(offset));
}

void api::File_seek_shared(File& fh, int64_t offset, int whence) {
  Agreement ready;
  ready.require_same(static_cast<int64_t>(static_cast<uint64_t>(offset) * 8 + whence),
                     "offset or whence");
  ready.reach(fh.geometry());
  all_or_none(fh.geometry(), [&] {
    if (fh.geometry().rank() != 0) return;
    const size_t target = seek_target(fh, shared_offset(fh), offset, whence);
    fh.shared_pointer().store(static_cast<int64_t>(target));
  });
}

void api::File_get_position_shared(File& fh, int64_t& offset) {
  const size_t bytes = shared_offset(fh);
  offset = fh.view->etypes_in(bytes);
}

}  // namespace plumb::mpi
