if(NOT TARGET plumb_ofi_objects)
  return()
endif()
plumb_test_program(device_ofi_tests)
target_link_libraries(device_ofi_tests PRIVATE plumb_ofi_objects plumb_transport GTest::gtest_main)
plumb_test(device.ofi device_ofi_tests --gtest_brief=1)
# libfabric leaks on its own. tests/network tells its blocks from Plumb's, under Valgrind.
set_property(TEST device.ofi APPEND PROPERTY ENVIRONMENT ASAN_OPTIONS=detect_leaks=0
  IPATH_NO_BACKTRACE=1 FI_OFI_RXM_BUFFER_SIZE=2048 FI_OFI_RXM_CM_PROGRESS_INTERVAL=1000
  FI_OFI_RXM_ENABLE_PASSTHRU=1)
