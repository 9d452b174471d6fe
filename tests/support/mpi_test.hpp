#pragma once

#include <gtest/gtest.h>
#include <mpi.h>

#include <string>

#ifdef OPEN_MPI
#include "tests/support/open_mpi_5.hpp"
#endif

// Every test runs on all ranks, with MPI_THREAD_MULTIPLE and with MPI_ERRORS_RETURN on world and
// self. A failure on any rank ends the job, so that the others do not wait for it.
namespace plumb::test {

int world_rank();
int world_size();
int class_of(int error_code);
std::string message_of(int error_code);
bool under_valgrind();

}  // namespace plumb::test

#define EXPECT_OK(call) EXPECT_EQ(plumb::test::message_of(call), "")
#define EXPECT_CLASS(call, error_class) EXPECT_EQ(plumb::test::class_of(call), error_class)
