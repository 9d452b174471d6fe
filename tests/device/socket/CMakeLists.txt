plumb_device_suite(socket)
