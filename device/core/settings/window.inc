// Rows of the settings table for one-sided communication.
