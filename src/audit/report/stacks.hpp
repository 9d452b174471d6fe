#pragma once

#include <span>

#include "src/audit/report/frame.hpp"

// Which frames of a stack are the user's, and which of them a reader needs.
namespace plumb::audit {

bool is_in_plumb(std::string_view module);
bool is_in_c_library(const Frame& frame);
// A language's binding of MPI or its own runtime, which no reader wants to see. It needs sources.
bool is_scaffolding(const Frame& frame);
// It has a line, and is no part of the system's headers or libraries or of an installed package.
bool is_users(const Frame& frame);

// The machine's frames without Plumb's, and without those that start a program or thread. Python's
// go before the interpreter's first.
Stack application_stack(Stack machine, const Stack& python = {});

// The innermost frame that is Python's, or else the innermost. Empty for an empty stack.
Stack line_of(const Stack& stack);

// Leaves what tells one path through the source from another.
void normalise(Stack& stack);

// What the terminal shows. A null stands for frames that are left out of a long stack, and the
// frame at which it parts from each of `others` is never among those.
std::vector<const Frame*> folded(const Stack& stack, std::span<const Stack* const> others = {});

}  // namespace plumb::audit
