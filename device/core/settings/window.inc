// Rows of the settings table for one-sided communication.
{"PLUMB_WINDOW_MESSAGES", Setting::flag, Setting::job, "0", "",
 "Reach windows by messages even on one node, except those from MPI_Win_allocate_shared."},
