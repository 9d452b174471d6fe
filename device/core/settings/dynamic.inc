// Rows of the settings table for dynamic processes.
{"PLUMB_CONNECT_ADDRESS", Setting::text, Setting::local, "", "",
 "The interface, IPv4 address or \"any\" at which other jobs reach this one by TCP; empty uses "
 "Unix sockets until the jobs span hosts."},
{"PLUMB_CONNECT_SECONDS", Setting::integer, Setting::local, "30", "1..1000000",
 "How long MPI_Comm_connect waits for the port's owner to accept."},
