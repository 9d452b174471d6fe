#include "src/mpi/file/file.hpp"

#include <fcntl.h>

#include <bit>

#include "device/collective/collectives.hpp"
#include "src/mpi/comm/agreement.hpp"
#include "src/mpi/construction/construction.hpp"
#include "src/mpi/runtime/runtime.hpp"

namespace plumb::mpi {
namespace {

void check_access_mode(int mode) {
  constexpr int directions = MPI_MODE_RDONLY | MPI_MODE_WRONLY | MPI_MODE_RDWR;
  constexpr int known = directions | MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_DELETE_ON_CLOSE |
                        MPI_MODE_UNIQUE_OPEN | MPI_MODE_APPEND | MPI_MODE_SEQUENTIAL;
  if ((mode & ~known) != 0) raise(MPI_ERR_AMODE, "amode has unknown bits");
  if (!std::has_single_bit(static_cast<unsigned>(mode & directions)))
    raise(MPI_ERR_AMODE, "amode must have exactly one of MPI_MODE_RDONLY, _WRONLY and _RDWR");
  if ((mode & MPI_MODE_RDONLY) != 0 && (mode & (MPI_MODE_CREATE | MPI_MODE_EXCL)) != 0)
    raise(MPI_ERR_AMODE, "amode has MPI_MODE_RDONLY with MPI_MODE_CREATE or MPI_MODE_EXCL");
  if ((mode & MPI_MODE_RDWR) != 0 && (mode & MPI_MODE_SEQUENTIAL) != 0)
    raise(MPI_ERR_AMODE, "amode has MPI_MODE_RDWR with MPI_MODE_SEQUENTIAL");
}

int open_flags(int mode, bool is_first) {
  int flags = O_RDWR;
  if ((mode & MPI_MODE_RDONLY) != 0) flags = O_RDONLY;
  if ((mode & MPI_MODE_WRONLY) != 0) flags = O_WRONLY;
  if ((mode & MPI_MODE_CREATE) == 0) return flags;
  return flags | O_CREAT | (is_first && (mode & MPI_MODE_EXCL) != 0 ? O_EXCL : 0);
}

// An NFS client that holds no lock widens a write to the whole cached page, and so overwrites what
// another host has written to the rest of it. Taking a lock also refreshes the client's cache.
bool wants_locks(Locking locking, std::string_view filename, const PosixFile& file) {
  if (locking != Locking::automatic) return locking == Locking::always;
  return filename.starts_with("nfs:") || file.file_system() == FileSystem::nfs;
}

// A parallel file system's locks are slow, and may be mounted so that each node has its own.
bool suits_sieving(Locking locking, const PosixFile& file) {
  return locking != Locking::never &&
         (file.file_system() == FileSystem::local || file.locks_every_access()) &&
         file.can_be_locked();
}

// The application may have deleted it, or have opened it twice.
void remove_unless_gone(const std::string& path) {
  try {
    PosixFile::remove(path);
  } catch (const Failure& failure) {
    if (failure.code != MPI_ERR_NO_SUCH_FILE) throw;
  }
}

}  // namespace

File::File(Comm& parent, const char* filename, int mode, const Info* info)
    : Object(own_kind), handler(default_file_error_handler()), mode_(mode) {
  parent.require_intra();
  Agreement agreement;
  agreement.require_same(mode, "amode");
  agreement.attempt([&] {
    comm_ = private_duplicate(parent);
    if (!filename) raise(MPI_ERR_ARG, "filename is a null pointer");
    if (*filename == '\0') raise(MPI_ERR_BAD_FILE, "filename is empty");
    check_access_mode(mode);
    hints = FileHints::defaults(geometry());
    hints.apply(info, geometry().size());
    hints.apply_striping(info);
    Datatype& byte = resolve<Datatype>(MPI_BYTE, "etype");
    view = make_ref<FileView>(0, byte, byte, Representation::find("native"));
  });
  agreement.reach(parent.geometry());
  open_on_all_ranks(filename);
  shared_pointer_.emplace(geometry(), individual_pointer, hints.pointer_in_memory);
}

// Rank 0 goes first, so that it alone decides whether the file is new.
void File::open_on_all_ranks(const char* filename) {
  for (const bool first : {true, false}) {
    all_or_none(geometry(), [&] {
      if (first != (geometry().rank() == 0)) return;
      const bool may_create = first && (mode_ & MPI_MODE_CREATE) != 0;
      storage.open(path_of(filename), open_flags(mode_, first), hints.permissions,
                   may_create ? hints.striping : Striping());
      if (first && storage.file_system() == FileSystem::lustre) hints.striping = storage.striping();
      if (wants_locks(hints.locking, filename, storage)) storage.lock_every_access();
      if ((mode_ & MPI_MODE_RDONLY) == 0 && suits_sieving(hints.locking, storage))
        sieving.take_part();
      if ((mode_ & MPI_MODE_APPEND) != 0) individual_pointer = storage.size();
      if (first && (mode_ & MPI_MODE_DELETE_ON_CLOSE) != 0)
        path_to_delete_ = storage.absolute_path();
    });
  }
  Operation operation(geometry(), Operation::internal);
  run_blocking(broadcast(Team(operation), Buffer::of(hints.striping), 0));
}

void File::close() {
  finish_accesses();
  try {
    all_or_none(geometry(), [&] { storage.close(); });
    if ((mode_ & MPI_MODE_DELETE_ON_CLOSE) != 0)
      all_or_none(geometry(), [&] {
        if (!path_to_delete_.empty()) remove_unless_gone(std::exchange(path_to_delete_, {}));
      });
  } catch (...) {
    release();
    throw;
  }
  release();
}

// The descriptor closes with the object.
void File::abandon() { release(); }

void File::release() {
  shared_pointer_.reset();
  comm_ = nullptr;
  if (!path_to_delete_.empty()) ::unlink(std::exchange(path_to_delete_, {}).c_str());
}

void File::finish_accesses() {
  device().progress().wait_until([&] { return in_flight_ == 0; });
}

void File::require(Direction direction) const {
  if (direction == Direction::write && (mode_ & MPI_MODE_RDONLY) != 0)
    raise(MPI_ERR_READ_ONLY, "the file was opened with MPI_MODE_RDONLY");
  if (direction == Direction::read && (mode_ & MPI_MODE_WRONLY) != 0)
    raise(MPI_ERR_ACCESS, "the file was opened with MPI_MODE_WRONLY");
}

std::string path_of(std::string_view filename) {
  for (const std::string_view prefix : {"ufs:", "nfs:", "lustre:", "gpfs:", "xfs:", "panfs:"})
    if (filename.starts_with(prefix)) return std::string(filename.substr(prefix.size()));
  return std::string(filename);
}

}  // namespace plumb::mpi
