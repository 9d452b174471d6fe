#include "tests/mpi/comm/helpers.hpp"

namespace plumb::test {
namespace {

// A key whose callbacks record what they see, and return what the test chooses.
struct Recorder {
  Recorder() { EXPECT_OK(MPI_Comm_create_keyval(copy, erase, &key, this)); }
  ~Recorder() {
    if (key != MPI_KEYVAL_INVALID) MPI_Comm_free_keyval(&key);
  }

  static int copy(MPI_Comm, int, void* state, void* in, void* out, int* flag) {
    *static_cast<int**>(out) = static_cast<int*>(in) + 1;
    *flag = 1;
    return static_cast<Recorder*>(state)->copy_result;
  }
  static int erase(MPI_Comm, int, void* value, void* state) {
    auto& recorder = *static_cast<Recorder*>(state);
    recorder.deleted.push_back(*static_cast<int*>(value));
    return recorder.erase_result;
  }

  int key = MPI_KEYVAL_INVALID;
  int copy_result = MPI_SUCCESS;
  int erase_result = MPI_SUCCESS;
  std::vector<int> deleted;
};

int numbers[] = {0, 1, 2, 3};
constexpr int absent = -99;

int attribute_of(MPI_Comm comm, int key) {
  int* value = nullptr;
  int flag = 0;
  EXPECT_OK(MPI_Comm_get_attr(comm, key, &value, &flag));
  return flag ? *value : absent;
}

TEST(Attributes, AreDeletedWhenReplacedAndWithTheirOwnerThoughTheKeyIsFreed) {
  Recorder recorder;
  MPI_Comm comm, copy;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  const int key = recorder.key;
  EXPECT_OK(MPI_Comm_set_attr(comm, key, &numbers[0]));
  EXPECT_OK(MPI_Comm_set_attr(comm, key, &numbers[1]));
  EXPECT_OK(MPI_Comm_free_keyval(&recorder.key));
  EXPECT_OK(MPI_Comm_dup(comm, &copy));
  EXPECT_EQ(attribute_of(copy, key), 2);
  EXPECT_OK(MPI_Comm_delete_attr(comm, key));
  EXPECT_EQ(attribute_of(comm, key), absent);
  MPI_Comm_free(&comm);
  MPI_Comm_free(&copy);
  EXPECT_EQ(recorder.deleted, (std::vector{0, 1, 2}));
  EXPECT_CLASS(MPI_Comm_set_attr(MPI_COMM_WORLD, key, nullptr), MPI_ERR_KEYVAL);
}

TEST(Attributes, AFailedCopyUndoesTheEarlierOnesAndGivesNoCommunicator) {
  Recorder good, bad;
  bad.copy_result = MPI_ERR_QUOTA;
  OwnedComm comm;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  MPI_Comm_set_attr(comm, good.key, &numbers[0]);
  MPI_Comm_set_attr(comm, bad.key, &numbers[2]);
  MPI_Comm copy;
  MPI_Request request;
  EXPECT_CLASS(MPI_Comm_dup(comm, &copy), MPI_ERR_QUOTA);
  EXPECT_CLASS(MPI_Comm_idup(comm, &copy, &request), MPI_ERR_QUOTA);
  EXPECT_EQ(copy, MPI_COMM_NULL);
  EXPECT_EQ(good.deleted, (std::vector{1, 1}));
  EXPECT_TRUE(bad.deleted.empty());
}

TEST(Attributes, AFailedDeleteKeepsTheValueAndTheCommunicator) {
  Recorder recorder;
  OwnedComm comm;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  MPI_Comm_set_attr(comm, recorder.key, &numbers[1]);
  recorder.erase_result = -12345;
  EXPECT_CLASS(MPI_Comm_set_attr(comm, recorder.key, &numbers[2]), MPI_ERR_OTHER);
  EXPECT_CLASS(MPI_Comm_delete_attr(comm, recorder.key), MPI_ERR_OTHER);
  EXPECT_TRUE(mentions(MPI_Comm_free(&comm), "returned -12345"));
  EXPECT_EQ(attribute_of(comm, recorder.key), 1);
  EXPECT_EQ(roll_call(comm), everyone());
  recorder.erase_result = MPI_SUCCESS;
}

TEST(Attributes, CallbacksMayMakeAndFreeCommunicatorsAndDeleteThemselves) {
  static int live = 0;
  const auto copy = [](MPI_Comm, int, void*, void* in, void* out, int* flag) {
    *flag = 1;
    ++live;
    auto* inner = *static_cast<MPI_Comm**>(out) = new MPI_Comm;
    return MPI_Comm_dup(*static_cast<MPI_Comm*>(in), inner);
  };
  const auto erase = [](MPI_Comm outer, int key, void* value, void*) {
    MPI_Comm inner = *std::unique_ptr<MPI_Comm>(static_cast<MPI_Comm*>(value));
    --live;
    EXPECT_EQ(roll_call(outer), roll_call(inner));
    EXPECT_OK(MPI_Comm_delete_attr(outer, key));
    return MPI_Comm_free(&inner);
  };
  int key = 0;
  MPI_Comm_create_keyval(copy, erase, &key, nullptr);
  {
    OwnedComm outer, second;
    MPI_Comm inner;
    MPI_Comm_dup(MPI_COMM_WORLD, &outer);
    MPI_Comm_dup(MPI_COMM_WORLD, &inner);
    MPI_Comm_set_attr(outer, key, new MPI_Comm(inner));
    live = 1;
    EXPECT_OK(MPI_Comm_dup(outer, &second));
    EXPECT_EQ(live, 2);
  }
  EXPECT_EQ(live, 0);
  MPI_Comm_free_keyval(&key);
}

TEST(Attributes, PredefinedOnesCanOnlyBeRead) {
  EXPECT_GE(attribute_of(MPI_COMM_WORLD, MPI_TAG_UB), 32767);
  EXPECT_EQ(attribute_of(MPI_COMM_WORLD, MPI_HOST), MPI_PROC_NULL);
  EXPECT_EQ(attribute_of(MPI_COMM_WORLD, MPI_IO), MPI_ANY_SOURCE);
  EXPECT_EQ(attribute_of(MPI_COMM_WORLD, MPI_WTIME_IS_GLOBAL), 0);
  EXPECT_EQ(attribute_of(MPI_COMM_WORLD, MPI_APPNUM), 0);
  EXPECT_GE(attribute_of(MPI_COMM_WORLD, MPI_UNIVERSE_SIZE), 1);
  int key = MPI_TAG_UB;
  EXPECT_CLASS(MPI_Comm_set_attr(MPI_COMM_WORLD, key, nullptr), MPI_ERR_KEYVAL);
  EXPECT_CLASS(MPI_Comm_delete_attr(MPI_COMM_WORLD, key), MPI_ERR_KEYVAL);
  EXPECT_CLASS(MPI_Comm_free_keyval(&key), MPI_ERR_KEYVAL);
  EXPECT_CLASS(MPI_Comm_delete_attr(MPI_COMM_WORLD, MPI_KEYVAL_INVALID), MPI_ERR_KEYVAL);
}

TEST(Attributes, DatatypesCacheThemUnderKeysOfTheirOwn) {
  int key = 0, flag = 0;
  void* value = nullptr;
  MPI_Datatype copy;
  EXPECT_OK(MPI_Type_create_keyval(MPI_TYPE_DUP_FN, MPI_TYPE_NULL_DELETE_FN, &key, nullptr));
  EXPECT_CLASS(MPI_Comm_set_attr(MPI_COMM_WORLD, key, numbers), MPI_ERR_KEYVAL);
  EXPECT_OK(MPI_Type_set_attr(MPI_INT, key, numbers));
  EXPECT_OK(MPI_Type_dup(MPI_INT, &copy));
  EXPECT_OK(MPI_Type_delete_attr(MPI_INT, key));
  EXPECT_OK(MPI_Type_get_attr(copy, key, &value, &flag));
  EXPECT_EQ(value, numbers);
  char name[MPI_MAX_OBJECT_NAME];
  EXPECT_OK(MPI_Type_set_name(copy, "copy"));
  EXPECT_OK(MPI_Type_get_name(copy, name, &flag));
  EXPECT_STREQ(name, "copy");
  EXPECT_OK(MPI_Type_free_keyval(&key));
  MPI_Type_free(&copy);
}

TEST(Attributes, WindowsCacheThemToo) {
  int key = 0, flag = 0;
  void* value = nullptr;
  MPI_Win window;
  EXPECT_OK(MPI_Win_create(numbers, sizeof numbers, 1, MPI_INFO_NULL, MPI_COMM_SELF, &window));
  EXPECT_OK(MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, MPI_WIN_NULL_DELETE_FN, &key, nullptr));
  EXPECT_OK(MPI_Win_set_attr(window, key, numbers));
  EXPECT_OK(MPI_Win_get_attr(window, key, &value, &flag));
  EXPECT_EQ(value, numbers);
  EXPECT_OK(MPI_Win_delete_attr(window, key));
  EXPECT_OK(MPI_Win_get_attr(window, key, &value, &flag));
  EXPECT_EQ(flag, 0);
  char name[MPI_MAX_OBJECT_NAME];
  EXPECT_OK(MPI_Win_set_name(window, "view"));
  EXPECT_OK(MPI_Win_get_name(window, name, &flag));
  EXPECT_STREQ(name, "view");
  EXPECT_OK(MPI_Win_free_keyval(&key));
  MPI_Win_free(&window);
}

TEST(Names, AreCutToFitAndNotInherited) {
  char name[MPI_MAX_OBJECT_NAME];
  int length = -1;
  EXPECT_OK(MPI_Comm_get_name(MPI_COMM_WORLD, name, &length));
  EXPECT_STREQ(name, "MPI_COMM_WORLD");
  OwnedComm comm;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  MPI_Comm_get_name(comm, name, &length);
  EXPECT_EQ(length, 0);
  EXPECT_OK(MPI_Comm_set_name(comm, std::string(500, 'x').c_str()));
  MPI_Comm_get_name(comm, name, &length);
  EXPECT_EQ(name, std::string(MPI_MAX_OBJECT_NAME - 1, 'x'));
}

TEST(Errors, AddedClassesAndCodesHaveTheirOwnStrings) {
  int added_class = 0, added_code = 0;
  EXPECT_OK(MPI_Add_error_class(&added_class));
  EXPECT_OK(MPI_Add_error_code(added_class, &added_code));
  EXPECT_GT(added_class, MPI_ERR_LASTCODE);
  EXPECT_EQ(attribute_of(MPI_COMM_WORLD, MPI_LASTUSEDCODE), added_code);
  EXPECT_EQ(class_of(added_code), added_class);
  EXPECT_EQ(message_of(added_code), "");
  EXPECT_OK(MPI_Add_error_string(added_code, "out of tea"));
  EXPECT_EQ(message_of(added_code), "out of tea");
  EXPECT_CLASS(MPI_Add_error_string(MPI_ERR_RANK, "mine"), MPI_ERR_ARG);
  EXPECT_CLASS(MPI_Add_error_code(added_code, &added_class), MPI_ERR_ARG);
  EXPECT_CLASS(MPI_Error_class(added_code + 1, &added_class), MPI_ERR_ARG);
}

}  // namespace
}  // namespace plumb::test
