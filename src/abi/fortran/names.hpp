#pragma once

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name being declared.
#define PLUMB_FORTRAN_ALIAS(target, name) \
  [[gnu::visibility("default"), gnu::weak, gnu::alias(#target)]] decltype(target) name;
// NOLINTEND(bugprone-macro-parentheses)

// The names that a Fortran compiler may give a procedure.
#define PLUMB_FORTRAN_SPELLINGS(target, lower, UPPER) \
  PLUMB_FORTRAN_ALIAS(target, lower)                  \
  PLUMB_FORTRAN_ALIAS(target, lower##_)               \
  PLUMB_FORTRAN_ALIAS(target, lower##__)              \
  PLUMB_FORTRAN_ALIAS(target, UPPER)
