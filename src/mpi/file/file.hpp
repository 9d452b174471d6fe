#pragma once

#include "src/mpi/comm/comm.hpp"
#include "src/mpi/file/file_view.hpp"
#include "src/mpi/file/hints.hpp"
#include "src/mpi/file/run_writer.hpp"
#include "src/mpi/file/shared_pointer.hpp"

// This folder is MPI-IO: open files, their views, and independent and collective access.
namespace plumb::mpi {

enum class Direction { read, write };

// The six split collectives are told apart by their direction and by this.
enum class Positioning { explicit_offset, individual, shared };

struct SplitCollective {
  Direction direction;
  Positioning positioning;
  size_t bytes = 0;
};

class File final : public Object {
 public:
  static constexpr Kind own_kind = Kind::file;

  // Collective: it fails on every rank or on none.
  File(Comm& parent, const char* filename, int mode, const Info* info);
  // Collective. The file is closed even if this throws.
  void close();
  void abandon() override;

  std::string_view name() const override { return storage.path(); }
  ErrorHandler* error_handler() const override { return handler.get(); }
  // Its own, on which no message of the application's travels.
  Geometry& geometry() const { return comm_->geometry(); }
  int mode() const { return mode_; }
  SharedPointer& shared_pointer() { return *shared_pointer_; }

  // Raises unless the access mode allows it.
  void require(Direction direction) const;

  // Marks a collective access as in flight.
  class Busy {
   public:
    explicit Busy(File& file) : file_(file) { ++file_.in_flight_; }
    Busy(const Busy&) = delete;
    Busy& operator=(const Busy&) = delete;
    ~Busy() { --file_.in_flight_; }

   private:
    File& file_;
  };
  // Waits for those, whose requests the application may have freed.
  void finish_accesses();

  PosixFile storage;
  Sieving sieving{storage};
  Ref<ErrorHandler> handler;
  Ref<const FileView> view;
  FileHints hints;
  // In bytes of the view's stream, as the shared pointer is.
  size_t individual_pointer = 0;
  bool is_atomic = false;
  std::optional<SplitCollective> split;

 private:
  void open_on_all_ranks(const char* filename);
  void release();

  Ref<Comm> comm_;
  std::optional<SharedPointer> shared_pointer_;
  int mode_;
  int in_flight_ = 0;
  // Set on rank 0 under MPI_MODE_DELETE_ON_CLOSE.
  std::string path_to_delete_;
};

// Without a prefix, such as "nfs:", by which other libraries are told the kind of file system.
std::string path_of(std::string_view filename);

}  // namespace plumb::mpi
