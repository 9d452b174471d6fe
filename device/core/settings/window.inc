// Rows of the settings table for one-sided communication.
{"PLUMB_WINDOW_MESSAGES", Setting::flag, Setting::job, "0", "",
 "Reach windows by messages even on one node, except those from MPI_Win_allocate_shared."},
{"PLUMB_SHARED_HEAP", Setting::flag, Setting::local, "1", "",
 "MPI_Alloc_mem gives memory that the node's other ranks can load and store; at 0 it uses malloc."},
