#include <climits>
#include <cstring>

#include "tests/support/mpi_test.hpp"

namespace plumb::test {
namespace {

#define EXPECT_DONE(call) EXPECT_EQ(call, MPI_SUCCESS)

class Tool : public testing::Test {
 protected:
  void SetUp() override {
    int provided = -1;
    EXPECT_DONE(MPI_T_init_thread(MPI_THREAD_MULTIPLE, &provided));
    EXPECT_EQ(provided, MPI_THREAD_MULTIPLE);
    EXPECT_DONE(MPI_T_pvar_session_create(&session));
  }
  void TearDown() override {
    EXPECT_DONE(MPI_T_finalize());
    EXPECT_EQ(MPI_T_finalize(), MPI_T_ERR_NOT_INITIALIZED);
    EXPECT_EQ(MPI_T_cvar_get_num(&count), MPI_T_ERR_NOT_INITIALIZED);
  }

  MPI_T_pvar_handle gauge(const char* name, int variable_class) {
    MPI_T_pvar_handle handle = MPI_T_PVAR_HANDLE_NULL;
    EXPECT_DONE(MPI_T_pvar_get_index(name, variable_class, &index));
    EXPECT_DONE(MPI_T_pvar_handle_alloc(session, index, nullptr, &handle, &count));
    return handle;
  }
  unsigned long long read(MPI_T_pvar_handle handle) {
    unsigned long long value = ULLONG_MAX;
    EXPECT_DONE(MPI_T_pvar_read(session, handle, &value));
    return value;
  }

  MPI_T_pvar_session session = MPI_T_PVAR_SESSION_NULL;
  int index = -1;
  int count = -1;
};

void send_to_self() {
  MPI_Sendrecv(nullptr, 0, MPI_INT, 0, 0, nullptr, 0, MPI_INT, 0, 0, MPI_COMM_SELF,
               MPI_STATUS_IGNORE);
}

TEST_F(Tool, EverySettingCanBeFoundByNameAndRead) {
  int settings = 0;
  EXPECT_DONE(MPI_T_cvar_get_num(&settings));
  EXPECT_GT(settings, 10);
  for (int setting = 0; setting <= settings; ++setting) {
    char name[80];
    int length = sizeof name;
    MPI_Datatype type;
    const int code = MPI_T_cvar_get_info(setting, name, &length, nullptr, &type, nullptr, nullptr,
                                         nullptr, nullptr, nullptr);
    EXPECT_EQ(code, setting < settings ? MPI_SUCCESS : MPI_T_ERR_INVALID_INDEX);
    if (code != MPI_SUCCESS) break;
    EXPECT_EQ(length, std::strlen(name) + 1);
    EXPECT_DONE(MPI_T_cvar_get_index(name, &index));
    EXPECT_EQ(index, setting);

    MPI_T_cvar_handle handle;
    EXPECT_DONE(MPI_T_cvar_handle_alloc(index, nullptr, &handle, &count));
    int size = 0;
    MPI_Type_size(type, &size);
    std::vector<char> value(count * size);
    EXPECT_DONE(MPI_T_cvar_read(handle, value.data()));
    EXPECT_EQ(MPI_T_cvar_write(handle, value.data()), MPI_T_ERR_CVAR_SET_NOT_NOW);
    const MPI_T_cvar_handle stale = handle;
    EXPECT_DONE(MPI_T_cvar_handle_free(&handle));
    EXPECT_EQ(handle, MPI_T_CVAR_HANDLE_NULL);
    EXPECT_EQ(MPI_T_cvar_read(stale, value.data()), MPI_T_ERR_INVALID_HANDLE);
  }
  EXPECT_EQ(MPI_T_cvar_get_index("PLUMB_NOTHING", &index), MPI_T_ERR_INVALID_NAME);
}

TEST_F(Tool, AChoiceIsAnEnumerationAndNamesAreCutToTheirBuffer) {
  MPI_T_enum choices;
  int scope = -1;
  int length = 0;
  EXPECT_DONE(MPI_T_cvar_get_index("PLUMB_LEAKS", &index));
  EXPECT_DONE(MPI_T_cvar_get_info(index, nullptr, &length, nullptr, nullptr, &choices, nullptr,
                                  nullptr, nullptr, &scope));
  EXPECT_EQ(length, sizeof "PLUMB_LEAKS");
  EXPECT_EQ(scope, MPI_T_SCOPE_ALL_EQ);
  EXPECT_DONE(MPI_T_enum_get_info(choices, &count, nullptr, nullptr));
  EXPECT_EQ(count, 3);
  char name[4];
  int value = -1;
  length = sizeof name;
  EXPECT_DONE(MPI_T_enum_get_item(choices, 1, &value, name, &length));
  EXPECT_STREQ(name, "rep");
  EXPECT_EQ(value, 1);
  EXPECT_EQ(MPI_T_enum_get_item(choices, 3, &value, name, &length), MPI_T_ERR_INVALID_ITEM);
  EXPECT_EQ(MPI_T_enum_get_info(MPI_T_ENUM_NULL, &count, nullptr, nullptr),
            MPI_T_ERR_INVALID_HANDLE);
}

TEST_F(Tool, ALevelFollowsTheLiveObjectsAndCannotBeChanged) {
  MPI_T_pvar_handle live = gauge("plumb_live_communicators", MPI_T_PVAR_CLASS_LEVEL);
  MPI_Datatype type;
  int readonly = 0;
  int continuous = 0;
  EXPECT_DONE(MPI_T_pvar_get_info(index, nullptr, nullptr, nullptr, nullptr, &type, nullptr,
                                  nullptr, nullptr, nullptr, &readonly, &continuous, nullptr));
  EXPECT_TRUE(type == MPI_UNSIGNED_LONG_LONG && readonly == 1 && continuous == 1);
  MPI_Comm comm;
  MPI_Comm_dup(MPI_COMM_SELF, &comm);
  EXPECT_EQ(read(live), 1);
  MPI_Comm_free(&comm);
  EXPECT_EQ(read(live), 0);
  EXPECT_EQ(MPI_T_pvar_start(session, live), MPI_T_ERR_PVAR_NO_STARTSTOP);
  EXPECT_EQ(MPI_T_pvar_reset(session, live), MPI_T_ERR_PVAR_NO_WRITE);
  EXPECT_DONE(MPI_T_pvar_stop(session, MPI_T_PVAR_ALL_HANDLES));
  EXPECT_DONE(MPI_T_pvar_handle_free(session, &live));
  EXPECT_EQ(MPI_T_pvar_read(session, live, &count), MPI_T_ERR_INVALID_HANDLE);
  EXPECT_DONE(MPI_T_pvar_session_free(&session));
  EXPECT_EQ(MPI_T_pvar_stop(session, MPI_T_PVAR_ALL_HANDLES), MPI_T_ERR_INVALID_SESSION);
}

TEST_F(Tool, TheCounterCountsOnlyWhileStarted) {
  MPI_T_pvar_handle sent = gauge("plumb_sent_messages", MPI_T_PVAR_CLASS_COUNTER);
  send_to_self();
  EXPECT_DONE(MPI_T_pvar_start(session, MPI_T_PVAR_ALL_HANDLES));
  send_to_self();
  EXPECT_DONE(MPI_T_pvar_stop(session, sent));
  send_to_self();
  EXPECT_EQ(read(sent), 1);
  unsigned long long value = 40;
  EXPECT_DONE(MPI_T_pvar_write(session, sent, &value));
  EXPECT_DONE(MPI_T_pvar_start(session, sent));
  send_to_self();
  EXPECT_DONE(MPI_T_pvar_readreset(session, sent, &value));
  EXPECT_EQ(value, 41);
  send_to_self();
  EXPECT_EQ(read(sent), 1);
  EXPECT_DONE(MPI_T_pvar_reset(session, sent));
  EXPECT_EQ(read(sent), 0);
}

TEST_F(Tool, TheCategoriesHoldEveryVariable) {
  int variables = 0;
  int members = 0;
  EXPECT_DONE(MPI_T_category_get_num(&count));
  EXPECT_EQ(count, 3);
  EXPECT_DONE(MPI_T_pvar_get_num(&variables));
  EXPECT_DONE(MPI_T_category_get_index("counts", &index));
  EXPECT_DONE(MPI_T_category_get_info(index, nullptr, nullptr, nullptr, nullptr, nullptr, &members,
                                      nullptr));
  EXPECT_EQ(members, variables);
  std::vector<int> indices(3, -1);
  EXPECT_DONE(MPI_T_category_get_cvars(index, 3, indices.data()));
  EXPECT_DONE(MPI_T_category_get_categories(index, 3, indices.data()));
  EXPECT_DONE(MPI_T_category_get_pvars(index, 2, indices.data()));
  EXPECT_EQ(indices, (std::vector{0, 1, -1}));
  EXPECT_EQ(MPI_T_category_get_pvars(3, 2, indices.data()), MPI_T_ERR_INVALID_INDEX);
  EXPECT_DONE(MPI_T_category_changed(&count));
}

}  // namespace
}  // namespace plumb::test
