plumb_device_suite(message)
