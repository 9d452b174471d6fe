#include "src/mpi/comm/agreement.hpp"
#include "src/mpi/file/api.hpp"
#include "src/mpi/file/observed.hpp"
#include "src/mpi/group/group.hpp"

namespace plumb::mpi {
namespace {

// Collective. Rank 0 makes the change, once every rank's earlier accesses are over.
void change_size(File& file, int64_t size, void (PosixFile::*change)(int64_t) const) {
  announce_collective(file);
  file.finish_accesses();
  Agreement ready;
  ready.require_same(size, "size");
  ready.attempt([&] {
    if (size < 0) raise(MPI_ERR_ARG, "size is {}, which is negative", size);
    file.require(Direction::write);
  });
  ready.reach(file.geometry());
  all_or_none(file.geometry(), [&] {
    if (file.geometry().rank() == 0) (file.storage.*change)(size);
  });
}

Ref<ErrorHandler>& handler_of(File* file) {
  return file ? file->handler : default_file_error_handler();
}

}  // namespace

void api::File_open(Comm& comm, const char* filename, int amode, Info* info, FileHandle& fh) {
  fh = MPI_FILE_NULL;
  fh = publish(make_ref<File>(comm, filename, amode, info));
}

void api::File_close(FileHandle& fh) {
  const Ref<File> file = resolve<File>(fh, "fh");
  announce_collective(*file);
  Agreement outcome;
  outcome.attempt([&] { file->close(); });
  retire<File>(fh, "fh");
  try {
    outcome.throw_own_failure();
  } catch (Failure& failure) {
    failure.owner = file;
    throw;
  }
}

void api::File_delete(std::string_view filename, Info* /*info*/) {
  PosixFile::remove(path_of(filename));
}

void api::File_set_size(File& fh, int64_t size) { change_size(fh, size, &PosixFile::resize); }

void api::File_preallocate(File& fh, int64_t size) {
  change_size(fh, size, &PosixFile::preallocate);
}

void api::File_get_size(File& fh, int64_t& size) { size = fh.storage.size(); }

void api::File_get_group(File& fh, GroupHandle& group) {
  group = publish(make_ref<Group>(Ref<const ConnectionTable>(fh.geometry().members()), nullptr));
}

void api::File_get_amode(File& fh, int& amode) { amode = fh.mode(); }

void api::File_set_info(File& fh, Info* info) { fh.hints.apply(info, fh.geometry().size()); }

void api::File_get_info(File& fh, InfoHandle& info_used) {
  const Ref<Info> info = fh.hints.to_info();
  info->set("plumb_locks", fh.storage.locks_every_access() ? "enable" : "disable");
  if (fh.name().size() < own_value_limit) info->set("filename", fh.name());
  info_used = publish(info);
}

void api::File_set_atomicity(File& fh, int flag) {
  fh.finish_accesses();
  Agreement agreement;
  agreement.require_same(flag != 0 ? 1 : 0, "flag");
  agreement.reach(fh.geometry());
  fh.is_atomic = flag != 0;
}

void api::File_get_atomicity(File& fh, int& flag) { flag = fh.is_atomic ? 1 : 0; }

void api::File_sync(File& fh) {
  announce_collective(fh);
  fh.finish_accesses();
  all_or_none(fh.geometry(), [&] {
    if ((fh.mode() & MPI_MODE_RDONLY) == 0) fh.storage.sync();
  });
}

void api::File_create_errhandler(const Front& front, AnyFunction* function,
                                 ErrhandlerHandle& errhandler) {
  errhandler = create_error_handler(front, Kind::file, {function});
}

void api::File_set_errhandler(File* file, ErrorHandler& errhandler) {
  handler_of(file) = suitable_error_handler(errhandler, Kind::file);
}

void api::File_get_errhandler(File* file, ErrhandlerHandle& errhandler) {
  errhandler = publish(handler_of(file));
}

void api::File_call_errhandler(const Front& front, File* /*fh*/, int errorcode) {
  call_error_handler(front, errorcode);
}

}  // namespace plumb::mpi
