#include <sys/fsuid.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <thread>

#include "tests/mpi/file/fixture.hpp"

namespace plumb::test {
namespace {

int try_open(const std::string& name, int mode) {
  MPI_File file = nullptr;
  const int code = MPI_File_open(MPI_COMM_WORLD, name.c_str(), mode, MPI_INFO_NULL, &file);
  EXPECT_EQ(file, MPI_FILE_NULL);
  return code;
}

std::string hint_of(MPI_File file, const char* key) {
  MPI_Info info;
  char value[MPI_MAX_INFO_VAL + 1] = {};
  int found = 0;
  EXPECT_OK(MPI_File_get_info(file, &info));
  MPI_Info_get(info, key, MPI_MAX_INFO_VAL, value, &found);
  MPI_Info_free(&info);
  return value;
}

TEST_F(FileTest, AnOpenThatFailsAnywhereFailsEverywhereWithItsClass) {
  const bool is_last = rank == ranks - 1;
  EXPECT_CLASS(try_open(path, MPI_MODE_RDONLY), MPI_ERR_NO_SUCH_FILE);
  EXPECT_CLASS(try_open(directory, MPI_MODE_RDONLY), MPI_ERR_BAD_FILE);
  EXPECT_CLASS(try_open(std::string(5000, 'x'), MPI_MODE_RDONLY), MPI_ERR_BAD_FILE);
  EXPECT_CLASS(try_open(path, MPI_MODE_RDONLY | MPI_MODE_CREATE), MPI_ERR_AMODE);
  EXPECT_CLASS(try_open(path, MPI_MODE_RDWR | MPI_MODE_SEQUENTIAL), MPI_ERR_AMODE);
  EXPECT_CLASS(try_open(path, is_last ? 0 : MPI_MODE_RDWR), MPI_ERR_AMODE);
  fill({1});
  EXPECT_CLASS(try_open(path, MPI_MODE_RDWR | MPI_MODE_CREATE | MPI_MODE_EXCL),
               MPI_ERR_FILE_EXISTS);
  const int code = try_open(is_last ? path + "-missing" : path, MPI_MODE_RDONLY);
  EXPECT_CLASS(code, MPI_ERR_NO_SUCH_FILE);
  EXPECT_NE(message_of(code).find("data-missing"), std::string::npos);
  if (ranks == 1) return;
  EXPECT_CLASS(try_open(path, is_last ? MPI_MODE_RDONLY : MPI_MODE_RDWR), MPI_ERR_NOT_SAME);
}

TEST_F(FileTest, AFileWithoutPermissionIsRefused) {
  open(MPI_MODE_CREATE | MPI_MODE_RDWR);
  chmod(path.c_str(), 0);
  // Root is refused nothing, unless a thread gives up its identity towards the file system. That
  // also closes the process's memory to the other ranks, until it is made dumpable again.
  std::thread([&] {
    setfsuid(65534);
    prctl(PR_SET_DUMPABLE, 1);
    if (setfsuid(65534) == 0) GTEST_SKIP() << "this user namespace has no user but root";
    EXPECT_CLASS(try_open(path, MPI_MODE_RDONLY), MPI_ERR_ACCESS);
  }).join();
}

TEST_F(FileTest, DeletionWorksByCallAndOnClose) {
  open(MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_WRONLY | MPI_MODE_DELETE_ON_CLOSE);
  EXPECT_OK(MPI_File_close(&file));
  EXPECT_EQ(file, MPI_FILE_NULL);
  EXPECT_CLASS(MPI_File_delete(path.c_str(), MPI_INFO_NULL), MPI_ERR_NO_SUCH_FILE);
  fill({1});
  if (rank != 0) return;
  EXPECT_OK(MPI_File_delete(("ufs:" + path).c_str(), MPI_INFO_NULL));
  EXPECT_NE(access(path.c_str(), F_OK), 0);
}

TEST_F(FileTest, AFileThatAnotherHasDeletedOnCloseStillCloses) {
  constexpr int mode = MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE;
  MPI_File own;
  EXPECT_OK(MPI_File_open(MPI_COMM_SELF, path.c_str(), mode, MPI_INFO_NULL, &own));
  open(mode);
  EXPECT_OK(MPI_File_close(&file));
  EXPECT_OK(MPI_File_close(&own));
}

TEST_F(FileTest, AFileKnowsItsModeGroupSizeAndHints) {
  open(MPI_MODE_CREATE | MPI_MODE_RDWR, {{"cb_buffer_size", "5000"}, {"file_perm", "0600"}});
  int mode = 0, members = 0;
  MPI_Group group;
  EXPECT_OK(MPI_File_get_amode(file, &mode));
  EXPECT_EQ(mode, MPI_MODE_CREATE | MPI_MODE_RDWR);
  EXPECT_OK(MPI_File_get_group(file, &group));
  MPI_Group_size(group, &members);
  MPI_Group_free(&group);
  EXPECT_EQ(members, ranks);
  struct stat about {};
  stat(path.c_str(), &about);
  EXPECT_EQ(about.st_mode & 0777, 0600U);

  MPI_Offset size = 0;
  EXPECT_OK(MPI_File_set_size(file, 100));
  EXPECT_OK(MPI_File_preallocate(file, 50));
  EXPECT_OK(MPI_File_get_size(file, &size));
  EXPECT_EQ(size, 100);
  EXPECT_OK(MPI_File_preallocate(file, 200));
  EXPECT_OK(MPI_File_sync(file));
  EXPECT_EQ(contents(), Ints(50));
  EXPECT_CLASS(MPI_File_set_size(file, rank == 0 ? -1 : 8), MPI_ERR_ARG);

  MPI_Info info;
  MPI_Info_create(&info);
  MPI_Info_set(info, "cb_buffer_size", "plenty");
  MPI_Info_set(info, "cb_nodes", "1");
  EXPECT_OK(MPI_File_set_info(file, info));
  MPI_Info_free(&info);
  EXPECT_EQ(hint_of(file, "cb_buffer_size"), "5000");
  EXPECT_EQ(hint_of(file, "cb_nodes"), "1");
}

TEST_F(FileTest, TheAccessModeIsEnforced) {
  int value = 0;
  open(MPI_MODE_CREATE | MPI_MODE_WRONLY);
  EXPECT_CLASS(MPI_File_read(file, &value, 1, MPI_INT, &status), MPI_ERR_ACCESS);
  EXPECT_CLASS(MPI_File_write_at(file, -1, &value, 1, MPI_INT, &status), MPI_ERR_ARG);
  EXPECT_CLASS(MPI_File_write_at(file, INT64_MAX - 1, &value, 1, MPI_INT, &status), MPI_ERR_ARG);
  open(MPI_MODE_RDONLY);
  EXPECT_CLASS(MPI_File_write_all(file, &value, 1, MPI_INT, &status), MPI_ERR_READ_ONLY);
  EXPECT_CLASS(MPI_File_set_size(file, 1), MPI_ERR_READ_ONLY);
  EXPECT_CLASS(MPI_File_sync(MPI_FILE_NULL), MPI_ERR_FILE);
}

TEST_F(FileTest, ASequentialFileTakesTheOtherAccessesToo) {
  open(MPI_MODE_CREATE | MPI_MODE_WRONLY | MPI_MODE_SEQUENTIAL);
  EXPECT_OK(MPI_File_seek(file, 4 * rank, MPI_SEEK_SET));
  EXPECT_OK(MPI_File_write_all(file, &rank, 1, MPI_INT, &status));
  EXPECT_EQ(contents(), sequence(ranks));
}

TEST_F(FileTest, ABadViewOnOneRankChangesNoRanksView) {
  open();
  const auto set = [&](MPI_Offset displacement, MPI_Datatype filetype, const char* datarep) {
    if (rank != 0) return MPI_File_set_view(file, 8, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
    return MPI_File_set_view(file, displacement, MPI_INT, filetype, datarep, MPI_INFO_NULL);
  };
  EXPECT_CLASS(set(-1, MPI_INT, "native"), MPI_ERR_ARG);
  EXPECT_CLASS(set(0, MPI_SHORT, "native"), MPI_ERR_TYPE);
  EXPECT_CLASS(set(0, struct_of({{1, -4, MPI_INT}}), "native"), MPI_ERR_TYPE);
  EXPECT_CLASS(set(0, MPI_INT, "roman"), MPI_ERR_UNSUPPORTED_DATAREP);
  MPI_Offset position = -1;
  EXPECT_OK(MPI_File_get_byte_offset(file, 3, &position));
  EXPECT_EQ(position, 3);
}

TEST_F(FileTest, TheStandardRepresentationsMayBeSpeltInCapitals) {
  const int one = 1;
  open();
  for (const auto& [datarep, stored] :
       {std::pair("NATIVE", 1), {"INTERNAL", 1}, {"EXTERNAL32", 1 << 24}}) {
    set_view(0, MPI_INT, datarep);
    EXPECT_OK(MPI_File_write_at(file, rank, &one, 1, MPI_INT, &status));
    EXPECT_EQ(contents(), Ints(ranks, stored));
  }
}

std::pair<MPI_File, int> last_error;

void note_error(MPI_File* failed, int* code, ...) { last_error = {*failed, class_of(*code)}; }

TEST_F(FileTest, NewFilesInheritTheHandlerOfTheNullFile) {
  MPI_Errhandler handler, found;
  EXPECT_OK(MPI_File_create_errhandler(note_error, &handler));
  EXPECT_OK(MPI_File_set_errhandler(MPI_FILE_NULL, handler));
  try_open(path, MPI_MODE_RDONLY);
  EXPECT_EQ(last_error, std::pair(MPI_FILE_NULL, MPI_ERR_NO_SUCH_FILE));
  open();
  EXPECT_OK(MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_RETURN));
  EXPECT_OK(MPI_File_get_errhandler(file, &found));
  EXPECT_EQ(found, handler);
  MPI_Errhandler_free(&found);
  MPI_Errhandler_free(&handler);
  MPI_File_seek(file, -1, MPI_SEEK_SET);
  EXPECT_EQ(last_error, std::pair(file, MPI_ERR_ARG));
  EXPECT_OK(MPI_File_call_errhandler(file, MPI_ERR_QUOTA));
  EXPECT_EQ(last_error, std::pair(file, MPI_ERR_QUOTA));
}

TEST_F(FileTest, InterruptedAndShortCallsAreContinued) {
  open();
  interleave();
  disk.is_fitful = true;
  const Ints mine = sequence(20, rank, ranks);
  Ints back(20);
  EXPECT_OK(MPI_File_write_all(file, mine.data(), 20, MPI_INT, &status));
  EXPECT_EQ(contents(), sequence(20 * ranks));
  EXPECT_OK(MPI_File_read_at(file, 0, back.data(), 20, MPI_INT, &status));
  EXPECT_EQ(back, mine);
}

TEST_F(FileTest, NoWriteReportsSuccessWhenTheDiskIsFull) {
  open(MPI_MODE_CREATE | MPI_MODE_RDWR, {{"cb_nodes", "1"}, {"cb_buffer_size", "32"}});
  interleave();
  const Ints mine = sequence(20);
  // Only the aggregator meets the error.
  disk.write_error = rank == 0 ? ENOSPC : 0;
  EXPECT_CLASS(MPI_File_write_all(file, mine.data(), 20, MPI_INT, &status), MPI_ERR_NO_SPACE);
  EXPECT_EQ(count_of(status), 0);
  MPI_Request request;
  EXPECT_OK(MPI_File_iwrite_all(file, mine.data(), 20, MPI_INT, &request));
  EXPECT_CLASS(MPI_Wait(&request, &status), MPI_ERR_NO_SPACE);
  disk.write_error = EDQUOT;
  EXPECT_CLASS(MPI_File_write(file, mine.data(), 20, MPI_INT, &status), MPI_ERR_QUOTA);
  EXPECT_OK(MPI_File_iwrite(file, mine.data(), 20, MPI_INT, &request));
  EXPECT_CLASS(MPI_Wait(&request, &status), MPI_ERR_QUOTA);
}

// Under Valgrind, this shows that finalize reclaims it with its view and its pointer's server.
TEST_F(FileTest, AFileMayBeLeftOpen) {
  open(MPI_MODE_CREATE | MPI_MODE_RDWR, {{"plumb_shared_pointer", "messages"}});
  interleave();
  EXPECT_OK(MPI_File_write_all_begin(file, &rank, 1, MPI_INT));
  EXPECT_EQ(contents(), sequence(ranks));
  file = MPI_FILE_NULL;
}

TEST_F(FileTest, BadPositionsAndViewsAreRefusedAndLeaveTheFileUsable) {
  open();
  MPI_Datatype uncommitted = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(2, MPI_INT, &uncommitted);
  EXPECT_CLASS(MPI_File_set_view(file, 0, MPI_INT, uncommitted, "native", MPI_INFO_NULL),
               MPI_ERR_TYPE);
  MPI_Type_free(&uncommitted);
  EXPECT_CLASS(
      MPI_File_set_view(file, MPI_DISPLACEMENT_CURRENT, MPI_INT, MPI_INT, "native", MPI_INFO_NULL),
      MPI_ERR_ARG);
  EXPECT_CLASS(MPI_File_seek(file, 0, -5), MPI_ERR_ARG);
  set_view(0, MPI_INT);
  EXPECT_CLASS(MPI_File_write_at(file, INT64_MAX, &rank, 1, MPI_INT, &status), MPI_ERR_ARG);
  EXPECT_OK(MPI_File_write_at(file, rank, &rank, 1, MPI_INT, &status));
}

}  // namespace
}  // namespace plumb::test
