// Each part of the C++ bindings that is not inline in Open MPI's headers or in MPICH's.

#include <mpi.h>

#include <cstdio>
#include <memory>
#include <string>
#include <vector>

namespace {

void check(bool condition, const char* claim) {
  if (condition) return;
  std::fprintf(stderr, "untrue: %s\n", claim);
  MPI::COMM_WORLD.Abort(1);
}

void add(const void* in, void* inout, int count, const MPI::Datatype& datatype) {
  check(datatype == MPI::INT, "an operation is given the datatype");
  for (int index = 0; index < count; ++index)
    static_cast<int*>(inout)[index] += static_cast<const int*>(in)[index];
}

void operations() {
  MPI::Op op;
  op.Init(add, true);
  int total = 1;
  MPI::COMM_WORLD.Allreduce(MPI::IN_PLACE, &total, 1, MPI::INT, op);
  check(total == MPI::COMM_WORLD.Get_size(), "a C++ operation adds");
  op.Free();
}

int copy_if_cartesian(const MPI::Comm& comm, int, void*, void* value, void* copy, bool& flag) {
  *static_cast<void**>(copy) = value;
  flag = dynamic_cast<const MPI::Cartcomm*>(&comm) != nullptr;
  return MPI::SUCCESS;
}

int count_deletion(MPI::Datatype&, int, void*, void* count) {
  ++*static_cast<int*>(count);
  return MPI::SUCCESS;
}

void attributes() {
  int key = MPI::Comm::Create_keyval(copy_if_cartesian, MPI::Comm::NULL_DELETE_FN, nullptr);
  const int size = MPI::COMM_WORLD.Get_size();
  const bool periodic = true;
  MPI::Cartcomm ring = MPI::COMM_WORLD.Create_cart(1, &size, &periodic, false);
  ring.Set_attr(key, &size);
  MPI::Cartcomm copy = ring.Dup();
  void* value = nullptr;
  check(copy.Get_attr(key, &value) && value == &size, "a callback is given the derived class");
  copy.Free();
  ring.Free();
  MPI::Comm::Free_keyval(key);

  int deletions = 0;
#ifdef OPEN_MPI
  // Only here may one callback be in C and the other in C++.
  key = MPI::Datatype::Create_keyval(MPI_TYPE_DUP_FN, count_deletion, &deletions);
#else
  key = MPI::Datatype::Create_keyval(MPI::Datatype::DUP_FN, count_deletion, &deletions);
#endif
  MPI::Datatype first = MPI::DOUBLE.Dup();
  first.Set_attr(key, nullptr);
  first.Dup().Free();
  first.Free();
  check(deletions == 2 && first == MPI::DATATYPE_NULL, "an attribute is copied and deleted");
  MPI::Datatype::Free_keyval(key);
}

int window_error = MPI::SUCCESS;
void note_error(MPI::Win&, int* code, ...) { window_error = *code; }

void error_handlers() {
  int cell = 0;
  MPI::Win window = MPI::Win::Create(&cell, sizeof cell, 1, MPI::INFO_NULL, MPI::COMM_WORLD);
  MPI::Errhandler handler = MPI::Win::Create_errhandler(note_error);
  window.Set_errhandler(handler);
  window.Call_errhandler(MPI::ERR_OTHER);
  check(window_error == MPI::ERR_OTHER, "a C++ handler is called");
  handler.Free();
  window.Free();

  MPI::COMM_SELF.Set_errhandler(MPI::ERRORS_THROW_EXCEPTIONS);
  int error_class = MPI::SUCCESS;
  try {
    MPI::COMM_SELF.Send(&cell, 1, MPI::INT, 5, 0);
  } catch (MPI::Exception& exception) {
    error_class = exception.Get_error_class();
  }
  check(error_class == MPI::ERR_RANK, "MPI::ERRORS_THROW_EXCEPTIONS throws");
}

void generalized_requests() {
  int frees = 0;
  MPI::Grequest request = MPI::Grequest().Start(
      [](void*, MPI::Status& status) {
        status.Set_tag(4);
        return MPI::SUCCESS;
      },
      [](void* count) {
        ++*static_cast<int*>(count);
        return MPI::SUCCESS;
      },
      [](void*, bool) { return MPI::SUCCESS; }, &frees);
  request.Cancel();
  request.Complete();
  MPI::Status status;
  request.Wait(status);
  check(status.Get_tag() == 4 && frees == 1, "a generalized request is queried and freed");
}

// Through references, so that each call goes by the virtual table that the library gave the object.
void virtual_methods(const MPI::Intracomm& world, const MPI::Datatype& integer) {
  const int rank = world.Get_rank(), size = world.Get_size();
  int got = -1;
  MPI::Status status;
  MPI::Prequest receive = world.Recv_init(&got, 1, integer, MPI::ANY_SOURCE, 3);
  receive.Start();
  world.Send(&rank, 1, integer, (rank + 1) % size, 3);
  receive.Wait(status);
  receive.Free();
  check(got == (rank + size - 1) % size && status.Get_count(integer) == 1, "a message arrives");

  const std::vector<int> ones(size, 1), zeros(size);
  std::vector<int> places(size), ranks(size);
  for (int peer = 0; peer < size; ++peer) places[peer] = peer * integer.Get_size();
  const std::vector<MPI::Datatype> types(size, integer);
  world.Alltoallw(&rank, ones.data(), zeros.data(), types.data(), ranks.data(), ones.data(),
                  places.data(), types.data());
  check(ranks.back() == size - 1, "arrays of datatypes are converted");

  const int dims[] = {size, 1};
  bool flags[] = {false, true};
  MPI::Cartcomm grid = world.Create_cart(2, dims, flags, false);
  const std::unique_ptr<MPI::Cartcomm> clone(&grid.Clone());
  MPI::Cartcomm row = clone->Sub(flags);
  int length = 0, place = -1;
  static_cast<const MPI::Cartcomm&>(row).Get_topo(1, &length, flags, &place);
  check(length == 1 && flags[0] && place == 0, "arrays of bool are converted");
  for (MPI::Comm* comm : {&row, clone.get(), &grid}) comm->Free();

  char packed[64];
  int position = 0;
  MPI::Datatype pair = integer.Create_contiguous(2), inner;
  pair.Commit();
  pair.Pack(dims, 1, packed, sizeof packed, position, world);
  check(position == pair.Pack_size(1, world), "a pair is packed");
  position = 0;
  integer.Unpack(packed, sizeof packed, &got, 1, position, world);
  pair.Get_contents(1, 0, 1, &length, nullptr, &inner);
  check(got == size && length == 2 && inner == integer, "it is unpacked, and its contents given");
  pair.Free();
}

#ifdef OPEN_MPI
void write_negated(void* user, MPI::Datatype&, int count, void* file, MPI::Offset first, void*) {
  for (int index = 0; index < count; ++index)
    static_cast<int*>(file)[index] = -static_cast<int*>(user)[first + index];
}

void extent_in_file(const MPI::Datatype& datatype, MPI::Aint& extent, void*) {
  extent = datatype.Get_size();
}

void files() {
  MPI::Register_datarep("negated", MPI_CONVERSION_FN_NULL, write_negated, extent_in_file, nullptr);
  const std::string name = "number" + std::to_string(MPI::COMM_WORLD.Get_rank());
  MPI::File file = MPI::File::Open(MPI::COMM_SELF, name.c_str(),
                                   MPI::MODE_CREATE | MPI::MODE_RDWR | MPI::MODE_DELETE_ON_CLOSE,
                                   MPI::INFO_NULL);
  file.Set_view(0, MPI::INT, MPI::INT, "negated", MPI::INFO_NULL);
  int number = 3;
  file.Write_at(0, &number, 1, MPI::INT);
  file.Read_at(0, &number, 1, MPI::INT);
  check(number == -3, "a C++ conversion is applied");
  file.Close();
}
#endif

}  // namespace

int main() {
  // With the lock in use, a thrown exception must also release it.
  MPI::Init_thread(MPI::THREAD_MULTIPLE);
  operations();
  attributes();
  error_handlers();
  generalized_requests();
  virtual_methods(MPI::COMM_WORLD, MPI::INT);
#ifdef OPEN_MPI
  // MPICH's header has no MPI::Register_datarep.
  files();
#endif
  if (MPI::COMM_WORLD.Get_rank() == 0) std::puts("passed");
  MPI::Finalize();
}
