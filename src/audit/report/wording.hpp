#pragma once

#include <span>

#include "src/audit/report/sources.hpp"

// Phrases that the reports share. Each is safe for a terminal.
namespace plumb::audit {

// The kind of a message that has arrived and has no receive. Its detail names the communicator.
inline constexpr const char* unreceived_kind = "unreceived message";

// "1 rank", "2 ranks".
std::string counted(uint64_t count, std::string_view noun);
// "rank 1", "ranks 0-3".
std::string listed(std::string_view noun, const RankSet& set);
// Without a template's arguments, if those make it long.
std::string function_text(std::string_view function);
// "leaky.c:7", or "libpetsc.so.3+0x1f2e".
std::string place_text(const Frame& frame);
// "solver_setup (leaky.c:7)", or "PetscInitialize (libpetsc.so.3+0x1f2e)".
std::string frame_text(const Frame& frame);
// Indented lines: `lead` and the innermost frame, then its callers. They tell it from `others`.
std::string stack_lines(std::string_view lead, const Stack& stack,
                        std::span<const Group> others = {});
// One of the calls that have a part in a mistake: its detail, and its stack.
std::string side_lines(const Subject& side);
// "2 unreceived messages on rank 1 (8 bytes): from rank 0, tags 5-6, on MPI_COMM_WORLD".
std::string unreceived_text(const Group& group);

// Writes to stderr in one piece, so that other ranks' output cannot land inside it.
void print_report(std::string_view text);

}  // namespace plumb::audit
