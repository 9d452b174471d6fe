#include "tests/mpi/comm/helpers.hpp"

namespace plumb::test {
namespace {

// Too long to be sent before its receive is posted.
constexpr int length = 1 << 20;

struct Buffers : testing::Test {
  int send(MPI_Comm comm) {
    return MPI_Bsend(data.data(), length, MPI_CHAR, 1 - world_rank(), 0, comm);
  }
  void receive(MPI_Comm comm) {
    std::string got(length, ' ');
    EXPECT_OK(MPI_Recv(got.data(), length, MPI_CHAR, 1 - world_rank(), 0, comm, MPI_STATUS_IGNORE));
    EXPECT_TRUE(got == data);
  }
  // The flush must last until the peer has received.
  void receive_during(MPI_Request flush, MPI_Comm comm) {
    int is_done = 1;
    MPI_Test(&flush, &is_done, MPI_STATUS_IGNORE);
    EXPECT_FALSE(is_done);
    MPI_Barrier(MPI_COMM_WORLD);
    receive(comm);
    EXPECT_OK(MPI_Wait(&flush, MPI_STATUS_IGNORE));
  }

  std::string data = std::string(length, 'x');
  std::vector<char> space = std::vector<char>(length + MPI_BSEND_OVERHEAD);
  MPI_Request request = MPI_REQUEST_NULL;
  void* address = nullptr;
  int size = -1;
  MPI_Count wide_size = -1;
};

TEST_F(Buffers, OfACommunicatorServeItAlone) {
  OwnedComm own;
  MPI_Comm_dup(MPI_COMM_WORLD, &own);
  EXPECT_OK(MPI_Comm_attach_buffer(own, space.data(), static_cast<int>(space.size())));
  EXPECT_CLASS(send(MPI_COMM_WORLD), MPI_ERR_BUFFER);
  EXPECT_OK(send(own));
  EXPECT_CLASS(send(own), MPI_ERR_BUFFER);
  EXPECT_OK(MPI_Comm_iflush_buffer(own, &request));
  receive_during(request, own);
  EXPECT_OK(MPI_Comm_flush_buffer(own));
  EXPECT_OK(MPI_Comm_detach_buffer_c(own, &address, &wide_size));
  EXPECT_EQ(address, space.data());
  EXPECT_EQ(wide_size, std::ssize(space));
  EXPECT_OK(MPI_Comm_attach_buffer_c(own, MPI_BUFFER_AUTOMATIC, 0));
  EXPECT_OK(MPI_Comm_detach_buffer(own, &address, &size));
  EXPECT_EQ(address, MPI_BUFFER_AUTOMATIC);
}

TEST_F(Buffers, OfASessionServeItsCommunicators) {
  MPI_Session session = MPI_SESSION_NULL;
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session);
  {
    OwnedGroup group;
    OwnedComm parent, child;
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "buffered", MPI_INFO_NULL, MPI_ERRORS_RETURN, &parent);
    MPI_Comm_dup(parent, &child);
    EXPECT_OK(MPI_Session_attach_buffer_c(session, space.data(), std::ssize(space)));
    EXPECT_CLASS(send(MPI_COMM_WORLD), MPI_ERR_BUFFER);
    EXPECT_OK(send(child));
    EXPECT_OK(MPI_Session_iflush_buffer(session, &request));
    receive_during(request, child);
    EXPECT_OK(MPI_Session_flush_buffer(session));
    EXPECT_OK(MPI_Session_detach_buffer(session, &address, &size));
    EXPECT_EQ(size, std::ssize(space));
    EXPECT_OK(MPI_Session_attach_buffer(session, MPI_BUFFER_AUTOMATIC, 0));
    EXPECT_OK(MPI_Session_detach_buffer_c(session, &address, &wide_size));
    EXPECT_EQ(address, MPI_BUFFER_AUTOMATIC);
  }
  MPI_Session_finalize(&session);
}

TEST_F(Buffers, ThatAreAutomaticTakeAnyNumberOfSends) {
  EXPECT_OK(MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0));
  for (int sent = 0; sent < 3; ++sent) EXPECT_OK(send(MPI_COMM_WORLD));
  EXPECT_OK(MPI_Buffer_iflush(&request));
  receive(MPI_COMM_WORLD);
  receive(MPI_COMM_WORLD);
  receive_during(request, MPI_COMM_WORLD);
  EXPECT_OK(MPI_Buffer_flush());
  EXPECT_OK(MPI_Buffer_detach(&address, &size));
  EXPECT_EQ(address, MPI_BUFFER_AUTOMATIC);
}

}  // namespace
}  // namespace plumb::test
