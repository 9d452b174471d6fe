#include "tests/mpi/version5/blocks.hpp"

namespace plumb::test {
namespace {

struct Transfers : Pair {
  using Pair::Pair;

  void expect_arrival(Marks marks) {
    if (request != MPI_REQUEST_NULL) {
      EXPECT_OK(MPI_Wait(&request, &status));
    }
    EXPECT_EQ(in.take_marks(), marks);
    EXPECT_EQ(bytes_in(status), count);
    EXPECT_OK(MPI_Status_set_elements_c(&status, byte, 0));
  }

  void check_exchange() {
    EXPECT_OK(MPI_Sendrecv_c(out, count, byte, peer, 0, in, count, byte, peer, 0, all, &status));
    MPI_Count elements = 0;
    int narrow = 0;
    EXPECT_OK(MPI_Get_elements_c(&status, byte, &elements));
    EXPECT_OK(MPI_Get_count(&status, byte, &narrow));
    EXPECT_EQ(elements, count);
    EXPECT_EQ(narrow, count > INT_MAX ? MPI_UNDEFINED : count);
    expect_arrival(peers_first);
  }

  void check_window() {
    Blocks target(count);
    MPI_Win win = MPI_WIN_NULL;
    EXPECT_OK(MPI_Win_create_c(target, 2 * count, count, MPI_INFO_NULL, all, &win));
    MPI_Win_fence(0, win);
    EXPECT_OK(MPI_Put_c(out, count, byte, peer, 1, count, byte, win));
    MPI_Win_fence(0, win);
    EXPECT_OK(MPI_Accumulate_c(out, count, byte, peer, 1, count, byte, MPI_SUM, win));
    MPI_Win_fence(0, win);
    EXPECT_OK(MPI_Get_c(in, count, byte, peer, 1, count, byte, win));
    MPI_Win_fence(0, win);
    EXPECT_EQ(in.take_marks(), by_rank({2, 0}, {22, 0}));
    MPI_Win_free(&win);
  }

  void open_own_file() {
    const std::string name = testing::TempDir() + "plumb-large-" + std::to_string(getpid());
    EXPECT_OK(MPI_File_open(MPI_COMM_SELF, name.c_str(),
                            MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
                            MPI_INFO_NULL, &file));
  }

  MPI_Comm all = MPI_COMM_WORLD;
  MPI_Datatype byte = MPI_UINT8_T;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Status status{};
  MPI_File file = MPI_FILE_NULL;
};

struct LargeForms : testing::Test, Transfers {
  LargeForms() : Transfers(24) {}
};

TEST_F(LargeForms, OfEverySendDeliver) {
  char space[1000];
  EXPECT_OK(MPI_Buffer_attach_c(space, sizeof space));
  const auto check = [&](const auto& send) {
    EXPECT_OK(MPI_Irecv_c(in, count, byte, peer, 0, all, &request));
    MPI_Barrier(all);
    send();
    expect_arrival(peers_first);
  };
  MPI_Request own = MPI_REQUEST_NULL;
  for (const auto send : {MPI_Send_c, MPI_Bsend_c, MPI_Rsend_c, MPI_Ssend_c})
    check([&] { EXPECT_OK(send(out, count, byte, peer, 0, all)); });
  for (const auto send : {MPI_Isend_c, MPI_Ibsend_c, MPI_Irsend_c, MPI_Issend_c})
    check([&] {
      EXPECT_OK(send(out, count, byte, peer, 0, all, &own));
      MPI_Wait(&own, MPI_STATUS_IGNORE);
    });
  for (const auto init : {MPI_Send_init_c, MPI_Bsend_init_c, MPI_Rsend_init_c, MPI_Ssend_init_c})
    check([&] {
      EXPECT_OK(init(out, count, byte, peer, 0, all, &own));
      MPI_Start(&own);
      MPI_Wait(&own, MPI_STATUS_IGNORE);
      MPI_Request_free(&own);
    });
  void* address = nullptr;
  MPI_Count size = 0;
  EXPECT_OK(MPI_Buffer_detach_c(&address, &size));
  EXPECT_EQ(std::pair(address, size),
            std::pair(static_cast<void*>(space), MPI_Count{sizeof space}));
}

TEST_F(LargeForms, OfEveryReceiveDeliver) {
  for (int sent = 0; sent < 4; ++sent) MPI_Send_c(out, count, byte, peer, 0, all);
  EXPECT_OK(MPI_Recv_c(in, count, byte, peer, 0, all, &status));
  expect_arrival(peers_first);
  MPI_Message message = MPI_MESSAGE_NULL;
  MPI_Mprobe(peer, 0, all, &message, MPI_STATUS_IGNORE);
  EXPECT_OK(MPI_Mrecv_c(in, count, byte, &message, &status));
  expect_arrival(peers_first);
  MPI_Mprobe(peer, 0, all, &message, MPI_STATUS_IGNORE);
  EXPECT_OK(MPI_Imrecv_c(in, count, byte, &message, &request));
  expect_arrival(peers_first);
  EXPECT_OK(MPI_Recv_init_c(in, count, byte, peer, 0, all, &request));
  MPI_Start(&request);
  expect_arrival(peers_first);
  MPI_Request_free(&request);

  check_exchange();
  EXPECT_OK(MPI_Isendrecv_c(out, count, byte, peer, 0, in, count, byte, peer, 0, all, &request));
  expect_arrival(peers_first);
  in.mark({rank, 0});
  EXPECT_OK(MPI_Sendrecv_replace_c(in, count, byte, peer, 0, peer, 0, all, &status));
  expect_arrival({peer, 0});
  in.mark({rank, 0});
  EXPECT_OK(MPI_Isendrecv_replace_c(in, count, byte, peer, 0, peer, 0, all, &request));
  expect_arrival({peer, 0});
}

TEST_F(LargeForms, OfEveryAccessToAWindowDeliver) {
  check_window();
  for (const auto allocate : {MPI_Win_allocate_c, MPI_Win_allocate_shared_c}) {
    void* base = nullptr;
    MPI_Win win = MPI_WIN_NULL;
    EXPECT_OK(allocate(count, huge_count, MPI_INFO_NULL, all, &base, &win));
    MPI_Aint size = 0;
    MPI_Aint unit = 0;
    if (allocate == MPI_Win_allocate_shared_c) {
      EXPECT_OK(MPI_Win_shared_query_c(win, peer, &size, &unit, &base));
      EXPECT_EQ(std::pair(size, unit), (std::pair<MPI_Aint, MPI_Aint>(count, huge_count)));
    }
    const auto expect_times = [&](int code, int times) {
      EXPECT_OK(code);
      MPI_Wait(&request, MPI_STATUS_IGNORE);
      MPI_Win_flush(peer, win);
      EXPECT_EQ(in.take_marks(), Marks(times * (10 * rank + 1), 0));
    };
    MPI_Win_lock_all(0, win);
    expect_times(MPI_Rput_c(out, count, byte, peer, 0, count, byte, win, &request), 0);
    expect_times(MPI_Raccumulate_c(out, count, byte, peer, 0, count, byte, MPI_SUM, win, &request),
                 0);
    expect_times(
        MPI_Get_accumulate_c(out, count, byte, in, count, byte, peer, 0, count, byte, MPI_SUM, win),
        2);
    expect_times(MPI_Rget_accumulate_c(out, count, byte, in, count, byte, peer, 0, count, byte,
                                       MPI_SUM, win, &request),
                 3);
    expect_times(MPI_Rget_c(in, count, byte, peer, 0, count, byte, win, &request), 4);
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
  }
}

TEST_F(LargeForms, OfEveryAccessToAFileReadWhatWasWritten) {
  open_own_file();
  int round = 0;
  const auto check = [&](const auto& write, const auto& read) {
    out.mark({++round, 0});
    MPI_File_set_view(file, 0, byte, byte, "native", MPI_INFO_NULL);
    EXPECT_OK(write());
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_File_set_view(file, 0, byte, byte, "native", MPI_INFO_NULL);
    EXPECT_OK(read());
    expect_arrival({round, 0});
  };
#define AT file, 5
#define CHECK(prefix, form, place, last)                                                   \
  check([&] { return MPI_File_##prefix##write##form##_c(place, out, count, byte, last); }, \
        [&] { return MPI_File_##prefix##read##form##_c(place, in, count, byte, last); })
#define CHECK_SPLIT(form, place)                                         \
  check(                                                                 \
      [&] {                                                              \
        return MPI_File_write##form##_begin_c(place, out, count, byte) | \
               MPI_File_write##form##_end(file, out, &status);           \
      },                                                                 \
      [&] {                                                              \
        return MPI_File_read##form##_begin_c(place, in, count, byte) |   \
               MPI_File_read##form##_end(file, in, &status);             \
      })
  CHECK(, , file, &status);
  CHECK(, _all, file, &status);
  CHECK(, _at, AT, &status);
  CHECK(, _at_all, AT, &status);
  CHECK(, _shared, file, &status);
  CHECK(, _ordered, file, &status);
  CHECK(i, , file, &request);
  CHECK(i, _all, file, &request);
  CHECK(i, _at, AT, &request);
  CHECK(i, _at_all, AT, &request);
  CHECK(i, _shared, file, &request);
  CHECK_SPLIT(_all, file);
  CHECK_SPLIT(_at_all, AT);
  CHECK_SPLIT(_ordered, file);
#undef CHECK_SPLIT
#undef CHECK
#undef AT
  MPI_File_close(&file);
}

TEST_F(LargeForms, OfARepresentationGetsWideCounts) {
  const auto negate = [](void* user, MPI_Datatype, MPI_Count items, void* stored, MPI_Offset at,
                         void*) {
    for (MPI_Count item = 0; item < items; ++item)
      static_cast<uint8_t*>(stored)[item] = ~static_cast<uint8_t*>(user)[at + item];
    return int{MPI_SUCCESS};
  };
  const auto extent = [](MPI_Datatype, MPI_Aint* bytes, void*) {
    *bytes = 1;
    return int{MPI_SUCCESS};
  };
  EXPECT_OK(MPI_Register_datarep_c("negated", MPI_CONVERSION_FN_NULL_C, negate, extent, nullptr));
  open_own_file();
  EXPECT_OK(MPI_File_set_view(file, 0, byte, byte, "negated", MPI_INFO_NULL));
  MPI_Count bytes = 0;
  EXPECT_OK(MPI_File_get_type_extent_c(file, byte, &bytes));
  EXPECT_EQ(bytes, 1);
  EXPECT_OK(MPI_File_write_at_c(file, 0, out, count, byte, MPI_STATUS_IGNORE));
  EXPECT_OK(MPI_File_read_at_c(file, 0, in, count, byte, &status));
  expect_arrival(by_rank({254, 0}, {244, 0}));
  MPI_File_close(&file);
}

TEST(LargeTransfers, DISABLED_HugeCountsWorkInASendAWindowAndAFile) {
  Transfers huge(huge_count);
  huge.check_exchange();
  huge.check_window();
  if (huge.rank != 0) return;
  huge.open_own_file();
  EXPECT_OK(MPI_File_write_at_c(huge.file, 5, huge.out, huge_count, huge.byte, MPI_STATUS_IGNORE));
  EXPECT_OK(MPI_File_read_at_all_c(huge.file, 5, huge.in, huge_count, huge.byte, &huge.status));
  huge.expect_arrival({1, 0});
  MPI_File_close(&huge.file);
}

}  // namespace
}  // namespace plumb::test
