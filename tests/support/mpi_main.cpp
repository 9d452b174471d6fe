#include <valgrind/valgrind.h>

#include <cstdio>
#include <string_view>

#include "tests/support/mpi_test.hpp"

namespace plumb::test {

int world_rank() {
  int rank = -1;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

int world_size() {
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  return size;
}

int class_of(int error_code) {
  int error_class = -1;
  MPI_Error_class(error_code, &error_class);
  return error_class;
}

std::string message_of(int error_code) {
  if (error_code == MPI_SUCCESS) return "";
  char text[MPI_MAX_ERROR_STRING] = "an error code with no string";
  int length = 0;
  MPI_Error_string(error_code, text, &length);
  return text;
}

bool under_valgrind() { return RUNNING_ON_VALGRIND != 0; }

namespace {

class AbortOnFailure : public testing::EmptyTestEventListener {
  void OnTestStart(const testing::TestInfo& test) override {
    test_ = &test;
    MPI_Barrier(MPI_COMM_WORLD);
  }
  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (!result.failed()) return;
    std::fprintf(stderr, "%s:%d: rank %d failed %s\n%s\n", result.file_name(), result.line_number(),
                 world_rank(), test_ ? test_->name() : "set-up", result.message());
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  const testing::TestInfo* test_ = nullptr;
};

}  // namespace
}  // namespace plumb::test

int main(int argc, char** argv) {
  char version[MPI_MAX_LIBRARY_VERSION_STRING];
  int length = 0;
  MPI_Get_library_version(version, &length);
  if (!std::string_view(version).starts_with("Plumb")) {
    std::fprintf(stderr, "these tests are running on another library: %s\n", version);
    return 1;
  }
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);

  testing::InitGoogleTest(&argc, argv);
  testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
  if (plumb::test::world_rank() != 0) delete listeners.Release(listeners.default_result_printer());
  listeners.Append(new plumb::test::AbortOnFailure);
  const int status = RUN_ALL_TESTS();
  return MPI_Finalize() == MPI_SUCCESS ? status : 1;
}
