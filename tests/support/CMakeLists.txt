add_library(plumb_mpi_test_main STATIC mpi_main.cpp)
target_include_directories(plumb_mpi_test_main PUBLIC ${PROJECT_SOURCE_DIR}
  ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(plumb_mpi_test_main PUBLIC mpi plumb_mpi_header GTest::gtest)
