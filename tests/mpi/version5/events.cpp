#include "tests/mpi/comm/helpers.hpp"

namespace plumb::test {
namespace {

struct ToolEvents : testing::Test {
  ToolEvents() {
    int provided = 0;
    MPI_T_init_thread(MPI_THREAD_MULTIPLE, &provided);
    EXPECT_EQ(MPI_T_event_get_index("plumb_communicator_created", &index), MPI_SUCCESS);
  }
  ~ToolEvents() override { MPI_T_finalize(); }

  static void duplicate_world() {
    OwnedComm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  }

  int index = -1;
};

TEST_F(ToolEvents, AreListedWithTheirElementsTheirCategoryAndTheirSource) {
  int count = 0, categories = 0, elements = 2, verbosity = 0, bind = 0, name_length = 64;
  char name[64];
  MPI_Datatype types[2];
  MPI_Aint places[2];
  MPI_T_enum names = MPI_T_ENUM_NULL;
  OwnedInfo hints, source_hints;
  EXPECT_OK(MPI_T_event_get_info(index, name, &name_length, &verbosity, types, places, &elements,
                                 &names, &hints, nullptr, nullptr, &bind));
  EXPECT_STREQ(name, "plumb_communicator_created");
  EXPECT_EQ(std::tuple(elements, types[1], places[1]), std::tuple(2, MPI_INT, MPI_Aint{4}));
  EXPECT_EQ(bind, MPI_T_BIND_NO_OBJECT);

  Ranks listed;
  MPI_T_category_get_num(&categories);
  for (int category = 0; category < categories; ++category) {
    EXPECT_OK(MPI_T_category_get_num_events(category, &count));
    listed.resize(listed.size() + count);
    EXPECT_OK(MPI_T_category_get_events(category, count, listed.data() + listed.size() - count));
  }
  EXPECT_OK(MPI_T_event_get_num(&count));
  EXPECT_EQ(listed, counting(count));

  EXPECT_OK(MPI_T_source_get_num(&count));
  MPI_T_source_order order{};
  MPI_Count rate = 0, most = 0;
  EXPECT_OK(MPI_T_source_get_info(count - 1, nullptr, nullptr, nullptr, nullptr, &order, &rate,
                                  &most, &source_hints));
  EXPECT_EQ(rate, 1'000'000'000);
  EXPECT_EQ(MPI_T_source_get_timestamp(count, &most), MPI_T_ERR_INVALID_INDEX);
}

TEST_F(ToolEvents, ReachACallbackThatIsSafeEnoughAndAreOtherwiseCountedAsDropped) {
  static std::vector<MPI_Count> heard;
  const auto hear = [](MPI_T_event_instance event, MPI_T_event_registration, MPI_T_cb_safety,
                       void*) {
    int both[2] = {}, rank = -1, source = -1;
    MPI_Count raised = 0, now = 0;
    EXPECT_OK(MPI_T_event_copy(event, both));
    EXPECT_OK(MPI_T_event_read(event, 1, &rank));
    EXPECT_OK(MPI_T_event_get_source(event, &source));
    EXPECT_OK(MPI_T_event_get_timestamp(event, &raised));
    EXPECT_OK(MPI_T_source_get_timestamp(source, &now));
    EXPECT_LE(raised, now);
    heard.insert(heard.end(), {both[0], rank});
  };
  const auto dropped = [](MPI_Count count, MPI_T_event_registration, int, MPI_T_cb_safety, void*) {
    heard.push_back(-count);
  };
  const auto freed = [](MPI_T_event_registration, MPI_T_cb_safety, void*) { heard.push_back(99); };

  MPI_T_event_registration own{};
  EXPECT_OK(MPI_T_event_handle_alloc(index, nullptr, MPI_INFO_NULL, &own));
  EXPECT_OK(MPI_T_event_set_dropped_handler(own, dropped));
  EXPECT_OK(
      MPI_T_event_register_callback(own, MPI_T_CB_REQUIRE_NONE, MPI_INFO_NULL, nullptr, hear));
  duplicate_world();
  EXPECT_OK(MPI_T_event_register_callback(own, MPI_T_CB_REQUIRE_THREAD_SAFE, MPI_INFO_NULL, nullptr,
                                          hear));
  duplicate_world();

  OwnedInfo of_handle, of_callback;
  EXPECT_OK(MPI_T_event_handle_get_info(own, &of_handle));
  EXPECT_OK(MPI_T_event_handle_set_info(own, of_handle));
  EXPECT_OK(MPI_T_event_callback_get_info(own, MPI_T_CB_REQUIRE_NONE, &of_callback));
  EXPECT_OK(MPI_T_event_callback_set_info(own, MPI_T_CB_REQUIRE_NONE, of_callback));
  EXPECT_OK(MPI_T_event_handle_free(own, nullptr, freed));
  duplicate_world();
  EXPECT_EQ(heard, (std::vector<MPI_Count>{-1, world_size(), world_rank(), 99}));
  EXPECT_EQ(MPI_T_event_handle_free(own, nullptr, freed), MPI_T_ERR_INVALID_HANDLE);
}

}  // namespace
}  // namespace plumb::test
