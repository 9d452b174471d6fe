// Rows of the settings table for recording and tuning.
{"PLUMB_RECORD", Setting::text, Setting::job, "", "",
 "Folder into which each job writes a collection of its collective calls and communicators."},
{"PLUMB_TUNING", Setting::text, Setting::local, "", "",
 "Tuning file, as `plumb tune` writes it. Every rank must read the same rules."},
