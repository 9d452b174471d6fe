/* Leaks a block from MPI_Alloc_mem, which it reads after MPI_Finalize, and frees a larger one. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>

enum { leaked_bytes = 12344, freed_bytes = 50 << 20 };

static unsigned long shared_bytes_mapped(void) {
  unsigned long sum = 0, start, end;
  char line[512];
  FILE* maps = fopen("/proc/self/maps", "r");
  while (fgets(line, sizeof line, maps))
    if (strstr(line, "memfd:plumb") && sscanf(line, "%lx-%lx", &start, &end) == 2)
      sum += end - start;
  fclose(maps);
  return sum;
}

int main(int argc, char** argv) {
  static char* leaked;
  void* freed;
  MPI_Init(&argc, &argv);
  MPI_Alloc_mem(leaked_bytes, MPI_INFO_NULL, &leaked);
  MPI_Alloc_mem(freed_bytes, MPI_INFO_NULL, &freed);
  memset(leaked, 7, leaked_bytes);
  MPI_Free_mem(freed);
  MPI_Finalize();
  return leaked[0] == 7 && leaked[leaked_bytes - 1] == 7 && shared_bytes_mapped() < 4 << 20 ? 0 : 1;
}
