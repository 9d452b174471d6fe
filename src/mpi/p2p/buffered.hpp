#pragma once

#include "src/mpi/request/request.hpp"
#include "src/mpi/runtime/send_buffer.hpp"

// The calls on a buffer for buffered sends, whoever has it.
namespace plumb::mpi {

void attach_buffer(const Front& front, SendBuffer& buffer, void* address, int64_t bytes);
void detach_buffer(SendBuffer& buffer, void* address, int64_t& bytes);
// It ends when the messages that are in the buffer now have left. `owner` may be null.
Ref<Request> start_flush(const SendBuffer& buffer, Object* owner);
void flush_buffer(const SendBuffer& buffer);

}  // namespace plumb::mpi
