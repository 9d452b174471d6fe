/* A program of named cases, one of which its first argument chooses. */
#ifndef CASES_H
#define CASES_H
#include "../cases/check.h"

#include <dirent.h>
#include <malloc.h>
#include <unistd.h>

struct named_case {
  const char *name;
  void (*run)(void);
};
#define CASE(function) \
  { #function, function }

static char *program;
/* The arguments after the case's name. */
static char **words;

static inline int run_case(char **argv, const struct named_case *cases, int count) {
  program = argv[0];
  words = argv + 2;
  for (int i = 0; argv[1] && i < count; i++)
    if (strcmp(argv[1], cases[i].name) == 0) {
      cases[i].run();
      return 0;
    }
  fprintf(stderr, "%s: no such case\n", program);
  return 2;
}

struct usage {
  long heap_bytes, descriptors, mappings;
};

static inline struct usage current_usage(void) {
  struct usage usage = {(long)mallinfo2().uordblks, 0, 0};
  DIR *descriptors = opendir("/proc/self/fd");
  FILE *maps = fopen("/proc/self/maps", "r");
  CHECK(descriptors && maps);
  while (readdir(descriptors)) usage.descriptors++;
  for (int letter; (letter = fgetc(maps)) != EOF;) usage.mappings += letter == '\n';
  closedir(descriptors);
  fclose(maps);
  return usage;
}

/* The slack covers the last cycle's streams, which close when the other side does, and the pools. */
static inline void check_flat(void (*cycle)(void), int cycles) {
  for (int i = 0; i < 3; i++) cycle();
  const struct usage before = current_usage();
  for (int i = 0; i < cycles; i++) cycle();
  const struct usage after = current_usage();
  STEP("(heap %+ld, descriptors %+ld, mappings %+ld)", after.heap_bytes - before.heap_bytes,
       after.descriptors - before.descriptors, after.mappings - before.mappings);
  if (rank == 0) puts(step);
  CHECK(after.heap_bytes - before.heap_bytes < 65536);
  CHECK(after.descriptors - before.descriptors <= 4);
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__) /* they map more as they go */
  CHECK(after.mappings - before.mappings <= 2);
#endif
}

/* Collective over both groups. */
static inline void check_merges(MPI_Comm inter, int high) {
  MPI_Comm merged;
  MPI_Intercomm_merge(inter, high, &merged);
  check_usable(merged, 3);
  MPI_Comm_disconnect(&merged);
}
#endif
