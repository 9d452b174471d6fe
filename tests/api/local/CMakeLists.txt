# Whole jobs in one process, with no launcher.
plumb_test_program(api_local_tests)
target_include_directories(api_local_tests PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(api_local_tests PRIVATE plumb_api GTest::gtest_main Threads::Threads)
plumb_test(api.threads api_local_tests --gtest_brief=1)
# The build for ThreadSanitizer makes the targets whose names hold "thread".
add_custom_target(api_thread_programs DEPENDS api_local_tests)
if(NOT PLUMB_SANITIZE)
  plumb_test(valgrind.api.threads ${PLUMB_VALGRIND_COMMAND} --fair-sched=yes
    $<TARGET_FILE:api_local_tests> --gtest_brief=1
    --gtest_filter=Misuse.*:Callbacks.*:Tasks.*-*NoStack*:*ProgressThread)
endif()
