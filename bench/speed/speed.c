/* Times one group of cases on any MPI library, and prints "case value unit" lines on rank 0.
 * Lower is better. Usage: speed GROUP [multiple], where GROUP is a name in `groups` below, or a
 * sweep such as sweep.allreduce; "multiple" asks for MPI_THREAD_MULTIPLE.
 * SPEED_DISTANCE=LEAST:MOST, in microseconds, is for the placement that timing.h describes, and
 * SPEED_UNWRITTEN for its other way with buffers. */
#define _GNU_SOURCE
#include <mpi.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "steps.h"
#include "timing.h"

#include "idle.h"
#include "node.h"
#include "overlap.h"
#include "threads.h"

enum { LARGEST = 64 << 20, DECOYS = 10000, KiB = 1 << 10, MiB = 1 << 20 };

static void small_cases(void) {
  time_case("small.round_trip", round_trip, 8);
  time_case("small.exchange", exchange, 8);
  time_case("small.burst_of_64", burst, 8);
  time_case("small.barrier", barrier, 1);
  time_case("small.bcast", bcast, 8);
  time_case("small.allreduce", allreduce, 8);
}

static void point_to_point_cases(void) {
  time_case("p2p.round_trip_8B", round_trip, 8);
  time_case("p2p.round_trip_1KiB", round_trip, KiB);
  time_case("p2p.round_trip_64KiB", round_trip, 64 * KiB);
  time_case("p2p.round_trip_4MiB", round_trip, 4 * MiB);
  time_case("p2p.strided_round_trip_1MiB", strided_round_trip, MiB);
  time_case("p2p.burst_of_64", burst, 8);
  time_case("p2p.waitany_of_1000", drain_with_waitany, 8);
}

static void collective_cases(void) {
  time_case("coll.barrier", barrier, 1);
  time_case("coll.bcast_8B", bcast, 8);
  time_case("coll.bcast_1MiB", bcast, MiB);
  time_case("coll.allreduce_8B", allreduce, 8);
  time_case("coll.allreduce_4KiB", allreduce, 4 * KiB);
  time_case("coll.allreduce_1MiB", allreduce, MiB);
  time_case("coll.allreduce_16MiB", allreduce, 16 * MiB);
  time_case("coll.iallreduce_8B", iallreduce, 8);
  time_case("coll.reduce_scatter_1MiB", reduce_scatter, MiB);
  time_case("coll.allgather_64B", allgather, 64);
  time_case("coll.allgather_1MiB", allgather, MiB);
  time_case("coll.alltoall_64B", alltoall, 64);
  time_case("coll.alltoall_1MiB", alltoall, MiB);
}

static void limit_cases(void) {
  if (size != 2) return;
  share_lines();
  time_case("limit.bare_round_trip", bare_round_trip, 1);
  time_case("limit.round_trip", round_trip, 8);
  time_case("limit.bare_exchange", bare_exchange, 1);
  time_case("limit.barrier", barrier, 1);
  time_case("limit.allreduce", allreduce, 8);
}

/* The memory that one more unused duplicate takes. MPICH allows little more than this many. */
static void weigh_communicator(void) {
  enum { HELD = 2000 };
  static MPI_Comm held[HELD + 1];
  double before = 0;
  for (int i = 0; i <= HELD; i++) {
    MPI_Comm_dup(MPI_COMM_WORLD, &held[i]);
    if (i == 0) before = kibibytes_in("/proc/self/status", "RssAnon: %lf");
  }
  double grown = kibibytes_in("/proc/self/status", "RssAnon: %lf") - before;
  if (rank == 0) printf("memory.communicator %.3f KiB\n", grown / HELD);
  for (int i = 0; i <= HELD; i++) MPI_Comm_free(&held[i]);
}

static void communicator_cases(void) {
  weigh_communicator();
  time_case("comm.dup_free", dup_and_free, 1);
  time_case("comm.dup_allreduce_free", dup_and_free, 8);
  time_case("comm.idup_free", idup_and_free, 1);
  time_case("comm.split_free", split_and_free, 1);
  time_case("comm.create_group_free", create_group_and_free, 1);
}

/* An exchange while many receives, and then many messages, wait under other tags. */
static void matching_cases(void) {
  static MPI_Request requests[DECOYS];
  if (size % 2) return;
  time_case("matching.alone", exchange, 8);
  for (int parked = 0; parked < 2; parked++) {
    for (int i = 0; i < DECOYS; i++) {
      if (parked)
        MPI_Isend(NULL, 0, MPI_BYTE, partner, 1 + i, MPI_COMM_WORLD, requests + i);
      else
        MPI_Irecv(NULL, 0, MPI_BYTE, partner, 1 + i, MPI_COMM_WORLD, requests + i);
    }
    time_case(parked ? "matching.behind_messages" : "matching.behind_receives", exchange, 8);
    for (int i = 0; i < DECOYS; i++) {
      if (parked)
        MPI_Recv(NULL, 0, MPI_BYTE, partner, 1 + i, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      else
        MPI_Send(NULL, 0, MPI_BYTE, partner, 1 + i, MPI_COMM_WORLD);
    }
    MPI_Waitall(DECOYS, requests, MPI_STATUSES_IGNORE);
  }
}

/* Rank 0's processor time for a fruitless probe, and for a long wait, after it has heard from every
 * peer and they have gone to sleep. */
static void idle_cases(void) {
  enum { PROBES = 200000 };
  int found;
  MPI_Gather(source, 1, MPI_BYTE, target, 1, MPI_BYTE, 0, MPI_COMM_WORLD);
  if (rank > 0) {
    MPI_Send(NULL, 0, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
    sleep(2);
  } else {
    for (int peer = 1; peer < size; peer++)
      MPI_Recv(NULL, 0, MPI_BYTE, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    double before = processor_seconds();
    for (int i = 0; i < PROBES; i++) MPI_Iprobe(1, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    printf("idle.poll %.4f us\n", (processor_seconds() - before) / PROBES * 1e6);
  }
  double before = processor_seconds(), start = MPI_Wtime();
  MPI_Barrier(MPI_COMM_WORLD);
  double share = (processor_seconds() - before) / (MPI_Wtime() - start);
  if (rank == 0) printf("idle.core_used_while_waiting %.3f %%\n", 100 * share);
  share = share_used_with_receive_posted();
  if (rank == 0) printf("idle.core_used_with_receive_posted %.3f %%\n", 100 * share);
}

/* Powers of two, and between them odd sizes at odd addresses. */
static void sweep(const char *name, step *run) {
  char label[64];
  for (int bytes = 1; bytes <= LARGEST; bytes *= 2) {
    snprintf(label, sizeof label, "%s.%d", name, bytes);
    time_case(label, run, bytes);
    if (bytes < 4 || bytes == LARGEST) continue;
    source += 3, target += 5;
    snprintf(label, sizeof label, "%s.%d", name, bytes / 2 * 3 + 1);
    time_case(label, run, bytes / 2 * 3 + 1);
    source -= 3, target -= 5;
  }
}

static const struct {
  const char *name;
  void (*cases)(void);
  step *swept;
} groups[] = {
    {"small", small_cases, NULL},
    {"limit", limit_cases, NULL},
    {"comm", communicator_cases, NULL},
    {"matching", matching_cases, NULL},
    {"idle", idle_cases, NULL},
    {"sweep.round_trip", NULL, round_trip},
    {"sweep.exchange", NULL, exchange},
    {"sweep.bcast", NULL, bcast},
    {"sweep.allreduce", NULL, allreduce},
    {"sweep.allgather", NULL, allgather},
    {"sweep.alltoall", NULL, alltoall},
    {"p2p", point_to_point_cases, NULL},
    {"coll", collective_cases, NULL},
    {"node", node_cases, NULL},
    {"overlap", overlap_cases, NULL},
    {"threads", thread_cases, NULL},
    {"blocked", blocked_cases, NULL},
    {"sweep.gather", NULL, gather},
    {"sweep.scatter", NULL, scatter},
    {"sweep.reduce", NULL, reduce},
    {"sweep.allgatherv", NULL, allgatherv},
    {"sweep.alltoallv", NULL, alltoallv},
};

int main(int argc, char **argv) {
  int provided;
  MPI_Init_thread(&argc, &argv, argc > 2 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  partner = rank ^ 1;
  source = aligned_alloc(4096, LARGEST + 4096);
  target = aligned_alloc(4096, LARGEST + 4096);
  expect(source && target && size <= MOST_RANKS);
  leaves_source_unwritten = getenv("SPEED_UNWRITTEN") != NULL;
  MPI_Comm_group(MPI_COMM_WORLD, &everyone);
  MPI_Type_create_resized(MPI_UINT64_T, 0, 16, &every_other_word);
  MPI_Type_commit(&every_other_word);
  if (getenv("SPEED_DISTANCE") && size == 2) {
    expect(sscanf(getenv("SPEED_DISTANCE"), "%lf:%lf", &least_distance, &most_distance) == 2);
    least_distance /= 1e6, most_distance /= 1e6;
  }

  char version[MPI_MAX_LIBRARY_VERSION_STRING];
  int length;
  MPI_Get_library_version(version, &length);
  if (rank == 0) printf("library %.5s\n", version);
  for (size_t i = 0; argc > 1 && i < sizeof groups / sizeof *groups; i++) {
    if (strncmp(groups[i].name, argv[1], strlen(argv[1])) != 0) continue;
    if (groups[i].cases)
      groups[i].cases();
    else
      sweep(groups[i].name, groups[i].swept);
  }
  if (lines) MPI_Win_free(&window_of_lines);
  MPI_Type_free(&every_other_word);
  MPI_Group_free(&everyone);
  free(source);
  free(target);
  return MPI_Finalize();
}
