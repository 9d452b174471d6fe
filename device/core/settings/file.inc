// Rows of the settings table for MPI-IO.
