/* Holds a rank outside MPI until a peer says, through a file, that it has finished. A case that
 * needs the held rank's next call therefore never ends. */
#include <dirent.h>
#include <unistd.h>
#include "check.h"

static const char *folder;

static inline void path_of(char path[512], const char *what, int by) {
  snprintf(path, 512, "%s/%s.%s.%d", folder, step, what, by);
}

static inline void announce(const char *what) {
  char path[512];
  path_of(path, what, rank);
  FILE *file = fopen(path, "w");
  CHECK(file != NULL && fclose(file) == 0);
}

static inline void stay_outside_until(const char *what, int by) {
  char path[512];
  path_of(path, what, by);
  while (access(path, F_OK) != 0) pause_ms(1);
}

static inline void stay_outside_until_all_others(const char *what) {
  for (int peer = 0; peer < size; peer++)
    if (peer != rank) stay_outside_until(what, peer);
}

/* A line of the helper thread's status in /proc, as a number; -1 if there is no such thread. */
static inline long long helper_status(const char *format) {
  char path[320], line[256];
  long long value = -1;
  DIR *tasks = opendir("/proc/self/task");
  CHECK(tasks != NULL);
  for (struct dirent *task; value < 0 && (task = readdir(tasks));) {
    snprintf(path, sizeof path, "/proc/self/task/%s/status", task->d_name);
    FILE *status = fopen(path, "r");
    if (!status) continue;
    if (fgets(line, sizeof line, status) && strstr(line, "plumb-helper"))
      while (fgets(line, sizeof line, status) && sscanf(line, format, &value) != 1) {}
    fclose(status);
  }
  closedir(tasks);
  return value;
}
