#include <vector>

#include "tests/support/mpi_test.hpp"

namespace plumb::test {
namespace {

void send_self(int value, int tag) { MPI_Send(&value, 1, MPI_INT, 0, tag, MPI_COMM_SELF); }

TEST(Requests, CompleteByAnySomeAndAllAsTheirMessagesCome) {
  int got[4] = {};
  MPI_Request requests[4];
  for (int tag = 0; tag < 4; ++tag)
    MPI_Recv_init(got + tag, 1, MPI_INT, 0, tag, MPI_COMM_SELF, requests + tag);
  EXPECT_OK(MPI_Startall(4, requests));
  EXPECT_CLASS(MPI_Start(requests), MPI_ERR_REQUEST);
  int index = 0;
  int flag = 1;
  int indices[4];
  MPI_Status statuses[4];
  EXPECT_OK(MPI_Testany(4, requests, &index, &flag, statuses));
  EXPECT_EQ(std::pair(flag, index), std::pair(0, MPI_UNDEFINED));
  send_self(12, 2);
  EXPECT_OK(MPI_Waitany(4, requests, &index, statuses));
  EXPECT_EQ(std::pair(index, got[2]), std::pair(2, 12));
  send_self(13, 3);
  EXPECT_OK(MPI_Testall(4, requests, &flag, statuses));
  EXPECT_EQ(flag, 0);
  EXPECT_OK(MPI_Request_get_status(requests[3], &flag, statuses));
  EXPECT_EQ(flag, 1);
  send_self(10, 0);
  EXPECT_OK(MPI_Waitsome(4, requests, &index, indices, statuses));
  EXPECT_EQ(std::vector(indices, indices + index), (std::vector{0, 3}));
  EXPECT_OK(MPI_Cancel(requests + 1));
  EXPECT_OK(MPI_Test(requests + 1, &flag, statuses));
  EXPECT_OK(MPI_Test_cancelled(statuses, &flag));
  EXPECT_EQ(flag, 1);
  EXPECT_OK(MPI_Testsome(4, requests, &index, indices, statuses));
  EXPECT_EQ(index, MPI_UNDEFINED);
  for (MPI_Request& request : requests) MPI_Request_free(&request);
}

TEST(Requests, ComeOutOfWaitanyInTheOrderInWhichTheyCompleted) {
  int got[3] = {};
  MPI_Request requests[3];
  for (const int slot : {1, 2, 0})
    MPI_Irecv(got + slot, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_SELF, requests + slot);
  for (const int value : {10, 11, 12}) send_self(value, 0);
  for (const int value : {10, 11, 12}) {
    int index = 0;
    EXPECT_OK(MPI_Waitany(3, requests, &index, MPI_STATUS_IGNORE));
    EXPECT_EQ(got[index], value);
  }
}

TEST(Requests, ThatFailAmongOthersAreMarkedInTheirStatus) {
  int got = 0;
  MPI_Request requests[2];
  MPI_Status statuses[2];
  MPI_Irecv(&got, 1, MPI_INT, 0, 0, MPI_COMM_SELF, requests);
  MPI_Irecv(&got, 0, MPI_INT, 0, 0, MPI_COMM_SELF, requests + 1);
  send_self(1, 0);
  send_self(2, 0);
  EXPECT_CLASS(MPI_Waitall(2, requests, statuses), MPI_ERR_IN_STATUS);
  EXPECT_EQ(statuses[0].MPI_ERROR, MPI_SUCCESS);
  EXPECT_EQ(statuses[1].MPI_ERROR, MPI_ERR_TRUNCATE);
}

TEST(Requests, ForASmallSynchronousMessageEndAsSoonAsTheyMatch) {
  const int sent = 5;
  int got = 0;
  MPI_Request requests[2];
  MPI_Issend(&sent, 1, MPI_INT, 0, 0, MPI_COMM_SELF, requests);
  MPI_Probe(0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
  MPI_Irecv(&got, 1, MPI_INT, 0, 0, MPI_COMM_SELF, requests + 1);
  EXPECT_EQ(got, sent);
  EXPECT_OK(MPI_Waitall(2, requests, MPI_STATUSES_IGNORE));
}

TEST(Requests, FreedWhileActiveStillDeliver) {
  const int sent = 5;
  for (int index = 0; index < 100; ++index) {
    MPI_Request request = MPI_REQUEST_NULL;
    int got = 0;
    MPI_Issend(&sent, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &request);
    EXPECT_OK(MPI_Request_free(&request));
    MPI_Recv(&got, 1, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    EXPECT_EQ(got, sent);
  }
}

TEST(Requests, OfTheApplicationsOwnCallItsFunctions) {
  const auto query = [](void*, MPI_Status* status) { return MPI_Status_set_cancelled(status, 1); };
  const auto free = [](void* calls) { return ++*static_cast<int*>(calls) * 0; };
  const auto cancel = [](void*, int complete) { return complete ? MPI_SUCCESS : MPI_ERR_OTHER; };
  int frees = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Status status;
  EXPECT_OK(MPI_Grequest_start(query, free, cancel, &frees, &request));
  EXPECT_CLASS(MPI_Cancel(&request), MPI_ERR_OTHER);
  EXPECT_OK(MPI_Grequest_complete(request));
  EXPECT_OK(MPI_Wait(&request, &status));
  int cancelled = 0;
  EXPECT_OK(MPI_Test_cancelled(&status, &cancelled));
  EXPECT_EQ(std::pair(cancelled, frees), std::pair(1, 1));

  MPI_Grequest_start(query, free, cancel, &frees, &request);
  MPI_Request copy = request;
  EXPECT_OK(MPI_Request_free(&request));
  EXPECT_EQ(frees, 1);
  EXPECT_OK(MPI_Grequest_complete(copy));
  EXPECT_EQ(frees, 2);
}

void expect_refusal(int code, int error_class, const std::string& words) {
  EXPECT_EQ(class_of(code), error_class) << words;
  EXPECT_NE(message_of(code).find(words), std::string::npos) << message_of(code);
}

TEST(BadArguments, RaiseTheirClassAndAreNamedWithTheCall) {
  int value = 0;
  MPI_Comm all = MPI_COMM_WORLD;
  const std::string send = "MPI_Send: rank " + std::to_string(world_rank()) + ": ";
  expect_refusal(MPI_Send(&value, 1, MPI_INT, 99, 0, all), MPI_ERR_RANK, send + "dest is 99");
  expect_refusal(MPI_Send(&value, 1, MPI_INT, 0, -3, all), MPI_ERR_TAG, send + "tag is -3");
  expect_refusal(MPI_Send(&value, -1, MPI_INT, 0, 0, all), MPI_ERR_COUNT, send + "count is -1");
  expect_refusal(MPI_Send(nullptr, 1, MPI_INT, 0, 0, all), MPI_ERR_BUFFER, send + "buf");
  expect_refusal(MPI_Send(&value, 1, MPI_DATATYPE_NULL, 0, 0, all), MPI_ERR_TYPE, "datatype is");
  expect_refusal(MPI_Send(&value, 1, MPI_INT, 0, 0, MPI_COMM_NULL), MPI_ERR_COMM, "comm is");
  expect_refusal(MPI_Send(&value, 1, MPI_INT, 0, 0, MPI_Comm{}), MPI_ERR_COMM, "comm is");
  expect_refusal(MPI_Recv(&value, 1, MPI_INT, -9, 0, all, nullptr), MPI_ERR_RANK, "source is -9");
  expect_refusal(MPI_Bsend(&value, 1, MPI_INT, 0, 0, all), MPI_ERR_BUFFER, "no buffer is attached");
  expect_refusal(MPI_Bcast(&value, 1, MPI_INT, 99, all), MPI_ERR_ROOT, "root is 99");
  expect_refusal(MPI_Init(nullptr, nullptr), MPI_ERR_OTHER, "initialized before");

  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Comm_dup(all, &comm);
  MPI_Isend(&value, 1, MPI_INT, MPI_PROC_NULL, 0, comm, &request);
  MPI_Comm stale_comm = comm;
  MPI_Request stale_request = request;
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Comm_free(&comm);
  expect_refusal(MPI_Send(&value, 1, MPI_INT, 0, 0, stale_comm), MPI_ERR_COMM, "freed");
  expect_refusal(MPI_Wait(&stale_request, MPI_STATUS_IGNORE), MPI_ERR_REQUEST, "freed");
}

TEST(Runtime, DescribesItself) {
  int first = -1;
  int second = -1;
  char name[MPI_MAX_PROCESSOR_NAME];
  MPI_Initialized(&first);
  MPI_Finalized(&second);
  EXPECT_EQ(std::pair(first, second), std::pair(1, 0));
  MPI_Query_thread(&first);
  MPI_Is_thread_main(&second);
  EXPECT_EQ(std::pair(first, second), std::pair(int{MPI_THREAD_MULTIPLE}, 1));
  MPI_Get_processor_name(name, &first);
  EXPECT_EQ(std::string(name).size(), first);
}

}  // namespace
}  // namespace plumb::test
