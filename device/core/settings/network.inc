// Rows of the settings table for the network.
