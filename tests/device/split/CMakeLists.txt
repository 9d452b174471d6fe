plumb_device_suite(split)
