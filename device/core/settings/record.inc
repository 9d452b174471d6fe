// Rows of the settings table for recording and tuning.
