# plumb/device.hpp here is the header of release 1689e03, and never changes. A program built against
# it must run on today's libplumb.so.1, and the same program must build against today's header.
foreach(form binary source)
  plumb_test_program(api_released_${form})
  target_include_directories(api_released_${form} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(api_released_${form} PRIVATE plumb_api GTest::gtest_main)
  plumb_mpi_test(api.released.${form} 3 $<TARGET_FILE:api_released_${form}>)
endforeach()
target_include_directories(api_released_binary BEFORE PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(api_released_binary PRIVATE WITH_RELEASED_HEADER)
