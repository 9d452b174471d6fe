#pragma once

#include "src/mpi/base/argument.hpp"
#include "src/mpi/group/group.hpp"
#include "src/mpi/op/op.hpp"
#include "src/mpi/runtime/chapter.hpp"
#include "src/mpi/window/window.hpp"

namespace plumb::mpi::api {

// These check their own arguments, so that one rank's bad argument fails the call on all.
void Win_create(void* base, int64_t size, int64_t disp_unit, InfoHandle info, Comm& comm,
                WinHandle* win);
void Win_allocate(int64_t size, int64_t disp_unit, InfoHandle info, Comm& comm, void* baseptr,
                  WinHandle* win);
void Win_allocate_shared(int64_t size, int64_t disp_unit, InfoHandle info, Comm& comm,
                         void* baseptr, WinHandle* win);
void Win_create_dynamic(InfoHandle info, Comm& comm, WinHandle* win);
void Win_free(WinHandle& win);

void Win_attach(Window& win, void* base, int64_t size);
void Win_detach(Window& win, const void* base);
void Win_shared_query(Window& win, int rank, int64_t& size, int64_t& disp_unit, void* baseptr);
void Win_get_group(Window& win, GroupHandle& group);
void Win_set_info(Window& win, Info* info);
void Win_get_info(Window& win, InfoHandle& info_used);

void Win_create_errhandler(const Front& front, AnyFunction* function, ErrhandlerHandle& errhandler);
void Win_set_errhandler(Window& win, ErrorHandler& errhandler);
void Win_get_errhandler(Window& win, ErrhandlerHandle& errhandler);
void Win_call_errhandler(const Front& front, Window& win, int errorcode);

void Put(const void* origin_addr, Count origin_count, Datatype& origin_datatype, int target_rank,
         int64_t target_disp, Count target_count, Datatype& target_datatype, Window& win);
void Get(void* origin_addr, Count origin_count, Datatype& origin_datatype, int target_rank,
         int64_t target_disp, Count target_count, Datatype& target_datatype, Window& win);
void Accumulate(const void* origin_addr, Count origin_count, Datatype& origin_datatype,
                int target_rank, int64_t target_disp, Count target_count, Datatype& target_datatype,
                Op& op, Window& win);
// MPI_NO_OP ignores the origin's three arguments.
void Get_accumulate(const void* origin_addr, int64_t origin_count, DatatypeHandle origin_datatype,
                    void* result_addr, Count result_count, Datatype& result_datatype,
                    int target_rank, int64_t target_disp, Count target_count,
                    Datatype& target_datatype, Op& op, Window& win);
void Fetch_and_op(const void* origin_addr, void* result_addr, Datatype& datatype, int target_rank,
                  int64_t target_disp, Op& op, Window& win);
void Compare_and_swap(const void* origin_addr, const void* compare_addr, void* result_addr,
                      Datatype& datatype, int target_rank, int64_t target_disp, Window& win);

void Rput(const void* origin_addr, Count origin_count, Datatype& origin_datatype, int target_rank,
          int64_t target_disp, Count target_count, Datatype& target_datatype, Window& win,
          RequestHandle& request);
void Rget(void* origin_addr, Count origin_count, Datatype& origin_datatype, int target_rank,
          int64_t target_disp, Count target_count, Datatype& target_datatype, Window& win,
          RequestHandle& request);
void Raccumulate(const void* origin_addr, Count origin_count, Datatype& origin_datatype,
                 int target_rank, int64_t target_disp, Count target_count,
                 Datatype& target_datatype, Op& op, Window& win, RequestHandle& request);
void Rget_accumulate(const void* origin_addr, int64_t origin_count, DatatypeHandle origin_datatype,
                     void* result_addr, Count result_count, Datatype& result_datatype,
                     int target_rank, int64_t target_disp, Count target_count,
                     Datatype& target_datatype, Op& op, Window& win, RequestHandle& request);

void Win_fence(int assertion, Window& win);
void Win_post(Group& group, int assertion, Window& win);
void Win_start(Group& group, int assertion, Window& win);
void Win_complete(Window& win);
void Win_wait(Window& win);
void Win_test(Window& win, int& flag);

void Win_lock(int lock_type, int rank, int assertion, Window& win);
void Win_unlock(int rank, Window& win);
void Win_lock_all(int assertion, Window& win);
void Win_unlock_all(Window& win);
void Win_flush(int rank, Window& win);
void Win_flush_all(Window& win);
void Win_flush_local(int rank, Window& win);
void Win_flush_local_all(Window& win);
void Win_sync(Window& win);

}  // namespace plumb::mpi::api

namespace plumb::mpi {

std::unique_ptr<Chapter> open_windows();
std::unique_ptr<Chapter> open_holds_in_passing();

}  // namespace plumb::mpi
