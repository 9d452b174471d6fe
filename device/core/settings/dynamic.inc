// Rows of the settings table for dynamic processes.
