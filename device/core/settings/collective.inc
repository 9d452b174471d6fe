// Rows of the settings table for collective algorithms.
