// Rows of the settings table for MPI-IO.
{"PLUMB_IO_BUFFER_BYTES", Setting::integer, Setting::local, "1048576", "4096..1073741824",
 "Bytes of a file that an aggregator gathers for one write or read; the hint cb_buffer_size."},
{"PLUMB_IO_AGGREGATORS", Setting::integer, Setting::local, "0", "0..2147483647",
 "Ranks that aggregate a collective file access; 0 is up to 8 a node. The hint cb_nodes."},
{"PLUMB_IO_LOCKS", Setting::choice, Setting::local, "automatic", "automatic|enable|disable",
 "Whether each file access holds an fcntl lock; automatic is on NFS. The hint plumb_locks."},
