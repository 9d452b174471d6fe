/* Knows nothing of MPI. It loads the plugin argv[1], and calls it again from an exit handler that
   is older than the plugin. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static void *plugin;

static void call(const char *name) { ((void (*)(void))dlsym(plugin, name))(); }

static void end(void) {
  if (plugin) call("end");
}

int main(int argc, char **argv) {
  atexit(end);
  plugin = dlopen(argv[argc - 1], RTLD_NOW);
  if (!plugin) return fprintf(stderr, "%s\n", dlerror()), 2;
  call("begin");
  return 0;
}
