#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <numeric>
#include <vector>

#include "tests/support/mpi_test.hpp"

namespace plumb::test {
namespace {

MPI_Comm world() { return MPI_COMM_WORLD; }
int next_rank() { return (world_rank() + 1) % world_size(); }
int previous_rank() { return (world_rank() + world_size() - 1) % world_size(); }

std::vector<int> numbers(int count, int first) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

int count_in(const MPI_Status& status) {
  int count = -1;
  MPI_Get_count(&status, MPI_INT, &count);
  return count;
}

// As a container might, but only after Plumb has found that the calls work.
class DenyCopies : public testing::Environment {
  void SetUp() override {
    if (!getenv("DENY_COPIES")) return;
    const unsigned call = world_rank() == 0 ? SYS_process_vm_writev : SYS_process_vm_readv;
    sock_filter filter[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                            BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
                            BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
                            BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    const sock_fprog program{4, filter};
    ASSERT_EQ(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
    ASSERT_EQ(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program), 0);
  }
};
const testing::Environment* const deny_copies = testing::AddGlobalTestEnvironment(new DenyCopies);

TEST(Messages, OfEverySizeArriveWholeInEveryMode) {
  std::vector<char> attached(1 << 20);
  EXPECT_OK(MPI_Buffer_attach(attached.data(), static_cast<int>(attached.size())));
  for (const int count : {0, 1, 8, 9, 1000, 4096, 4097, 70001}) {
    const std::vector<int> sent = numbers(count, world_rank());
    std::vector<int> got;
    MPI_Request requests[2];
    MPI_Status statuses[2];
    const auto post = [&] {
      got.assign(count + 1, -1);
      MPI_Irecv(got.data(), count + 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, world(), requests);
      requests[1] = MPI_REQUEST_NULL;
      MPI_Barrier(world());
    };
    const auto check = [&] {
      EXPECT_OK(MPI_Waitall(2, requests, statuses));
      EXPECT_EQ(statuses[0].MPI_SOURCE, previous_rank());
      EXPECT_EQ(statuses[0].MPI_TAG, 7);
      EXPECT_EQ(count_in(statuses[0]), count);
      EXPECT_EQ(got.back(), -1);
      got.pop_back();
      EXPECT_EQ(got, numbers(count, previous_rank()));
    };
    for (const auto send : {MPI_Send, MPI_Ssend, MPI_Rsend, MPI_Bsend}) {
      post();
      EXPECT_OK(send(sent.data(), count, MPI_INT, next_rank(), 7, world()));
      check();
    }
    for (const auto send : {MPI_Isend, MPI_Issend, MPI_Irsend, MPI_Ibsend}) {
      post();
      EXPECT_OK(send(sent.data(), count, MPI_INT, next_rank(), 7, world(), requests + 1));
      check();
    }
    for (const auto init : {MPI_Send_init, MPI_Ssend_init, MPI_Rsend_init, MPI_Bsend_init}) {
      post();
      EXPECT_OK(init(sent.data(), count, MPI_INT, next_rank(), 7, world(), requests + 1));
      EXPECT_OK(MPI_Start(requests + 1));
      check();
      EXPECT_OK(MPI_Request_free(requests + 1));
    }
  }
  void* address = nullptr;
  int size = 0;
  EXPECT_OK(MPI_Buffer_detach(&address, &size));
  EXPECT_EQ(address, attached.data());
}

TEST(Messages, PassOneWayWhileTheSenderWaits) {
  if (world_size() < 2 || world_rank() > 1) return;
  for (int round = 0; round < 20; ++round) {
    std::vector<int> data = numbers(30001, world_rank() == round % 2 ? round : -1);
    if (world_rank() == round % 2)
      MPI_Send(data.data(), 30001, MPI_INT, 1 - world_rank(), 0, world());
    else
      MPI_Recv(data.data(), 30001, MPI_INT, 1 - world_rank(), 0, world(), MPI_STATUS_IGNORE);
    EXPECT_EQ(data, numbers(30001, round));
  }
}

TEST(Messages, AreExchangedInPlaceAndThroughGaps) {
  MPI_Datatype every_other = MPI_DATATYPE_NULL;
  MPI_Type_create_resized(MPI_INT, 0, 8, &every_other);
  MPI_Type_commit(&every_other);
  for (const int count : {3, 50000}) {
    std::vector<int> data = numbers(2 * count, world_rank());
    std::vector<int> packed(count);
    MPI_Request request = MPI_REQUEST_NULL;
    EXPECT_OK(MPI_Sendrecv_replace(data.data(), count, every_other, next_rank(), 1, previous_rank(),
                                   1, world(), MPI_STATUS_IGNORE));
    EXPECT_EQ(data[2 * count - 2], previous_rank() + 2 * count - 2);
    EXPECT_EQ(data[1], world_rank() + 1);
    EXPECT_OK(MPI_Isendrecv(data.data(), count, every_other, previous_rank(), 1, packed.data(),
                            count, MPI_INT, next_rank(), 1, world(), &request));
    EXPECT_OK(MPI_Wait(&request, MPI_STATUS_IGNORE));
    EXPECT_OK(MPI_Isendrecv_replace(packed.data(), count, MPI_INT, next_rank(), 1, previous_rank(),
                                    1, world(), &request));
    EXPECT_OK(MPI_Wait(&request, MPI_STATUS_IGNORE));
    EXPECT_EQ(packed.back(), previous_rank() + 2 * count - 2);
  }
  MPI_Type_free(&every_other);
}

TEST(Messages, ThatAreTooLongAreCutAndReported) {
  for (const int count : {4, 40000}) {
    const std::vector<int> sent = numbers(count, 0);
    std::vector<int> got(count, -1);
    EXPECT_CLASS(MPI_Sendrecv(sent.data(), count, MPI_INT, next_rank(), 0, got.data(), count / 2,
                              MPI_INT, previous_rank(), 0, world(), MPI_STATUS_IGNORE),
                 MPI_ERR_TRUNCATE);
    EXPECT_EQ(got[count / 2 - 1], count / 2 - 1);
    EXPECT_EQ(got[count / 2], -1);
  }
}

TEST(Flood, PastTheCreditIsBufferedRatherThanLeftToHang) {
  if (under_valgrind() || getenv("PLUMB_EAGER_LIMIT")) return;
  std::vector<int> data(2000);
  for (data[0] = 0; data[0] < 700; ++data[0])
    MPI_Send(data.data(), 2000, MPI_INT, next_rank(), 0, world());
  for (int index = 0; index < 700; ++index) {
    MPI_Recv(data.data(), 2000, MPI_INT, previous_rank(), 0, world(), MPI_STATUS_IGNORE);
    EXPECT_EQ(data[0], index);
  }
}

TEST(Crowd, EveryRankHearsFromEveryOtherInOrder) {
  std::vector<int> expected(world_size());
  for (int round = 0; round < 10; ++round) {
    for (int peer = 0; peer < world_size(); ++peer) MPI_Send(&round, 1, MPI_INT, peer, 0, world());
    for (int peer = 0; peer < world_size(); ++peer) {
      int got = -1;
      MPI_Status status;
      MPI_Recv(&got, 1, MPI_INT, MPI_ANY_SOURCE, 0, world(), &status);
      EXPECT_EQ(got, expected[status.MPI_SOURCE]++);
    }
  }
}

TEST(Probes, SeeAMessageAndMatchedProbesTakeItOutOfMatching) {
  const std::vector<int> sent = numbers(9000, 0);
  std::vector<int> got(9000);
  MPI_Request requests[3];
  MPI_Isend(sent.data(), 9000, MPI_INT, next_rank(), 3, world(), requests);
  MPI_Isend(sent.data(), 2, MPI_INT, next_rank(), 3, world(), requests + 1);
  MPI_Status status;
  MPI_Message first = MPI_MESSAGE_NULL;
  MPI_Message second = MPI_MESSAGE_NULL;
  EXPECT_OK(MPI_Probe(MPI_ANY_SOURCE, 3, world(), &status));
  EXPECT_EQ(count_in(status), 9000);
  EXPECT_OK(MPI_Mprobe(previous_rank(), MPI_ANY_TAG, world(), &first, &status));
  int found = 0;
  while (!found) MPI_Improbe(previous_rank(), 3, world(), &found, &second, &status);
  EXPECT_EQ(count_in(status), 2);
  EXPECT_OK(MPI_Iprobe(MPI_ANY_SOURCE, 3, world(), &found, &status));
  EXPECT_EQ(found, 0);
  EXPECT_OK(MPI_Mrecv(got.data(), 2, MPI_INT, &second, &status));
  EXPECT_OK(MPI_Imrecv(got.data(), 9000, MPI_INT, &first, requests + 2));
  EXPECT_OK(MPI_Waitall(3, requests, MPI_STATUSES_IGNORE));
  EXPECT_EQ(got, sent);
  EXPECT_EQ(first, MPI_MESSAGE_NULL);
}

TEST(Probes, OfTheNullProcessSucceedAtOnce) {
  MPI_Message message = MPI_MESSAGE_NULL;
  MPI_Status status;
  EXPECT_OK(MPI_Mprobe(MPI_PROC_NULL, 0, world(), &message, &status));
  EXPECT_EQ(message, MPI_MESSAGE_NO_PROC);
  EXPECT_OK(MPI_Mrecv(nullptr, 0, MPI_INT, &message, &status));
  EXPECT_EQ(status.MPI_SOURCE, MPI_PROC_NULL);
}

TEST(Partitions, ArriveOneByOneHoweverEachSideCutsThem) {
  const std::vector<int> sent = numbers(24000, world_rank());
  std::vector<int> got(24000);
  MPI_Request requests[2];
  EXPECT_OK(MPI_Psend_init(sent.data(), 4, 6000, MPI_INT, next_rank(), 0, world(), MPI_INFO_NULL,
                           requests));
  EXPECT_OK(MPI_Precv_init(got.data(), 2, 12000, MPI_INT, previous_rank(), 0, world(),
                           MPI_INFO_NULL, requests + 1));
  for (int round = 0; round < 2; ++round) {
    got.assign(24000, -1);
    EXPECT_OK(MPI_Startall(2, requests));
    EXPECT_OK(MPI_Pready_range(2, 3, requests[0]));
    EXPECT_CLASS(MPI_Pready(3, requests[0]), MPI_ERR_ARG);
    for (int arrived = 0; !arrived;) MPI_Parrived(requests[1], 1, &arrived);
    EXPECT_EQ(got.back(), previous_rank() + 23999);
    int rest[] = {1, 0};
    EXPECT_OK(MPI_Pready_list(2, rest, requests[0]));
    EXPECT_OK(MPI_Waitall(2, requests, MPI_STATUSES_IGNORE));
    EXPECT_EQ(got, numbers(24000, previous_rank()));
  }
  for (MPI_Request& request : requests) MPI_Request_free(&request);
}

}  // namespace
}  // namespace plumb::test
