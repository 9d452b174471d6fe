plumb_device_suite(data)
