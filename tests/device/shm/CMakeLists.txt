plumb_device_suite(shm)
