// Rows of the settings table for the audit.
