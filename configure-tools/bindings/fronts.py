"""Writes one ABI's column of constants.txt, as its front uses it."""
from constants import Section, of_sort
from core import member, numbers, predefined


def values_header(sections: list[Section], abi: str) -> str:
    members = "".join(f"    .{member(row)} = {row.cells[abi].value},\n"
                      for row in numbers(sections) if abi in row.cells)
    values = "".join(
        f"    {{{cell.value}, {str(cell.is_accepted).lower()}}},  // {row.name}\n"
        if (cell := row.cells.get(abi)) else f"    {{}},  // {row.name}\n"
        for section in of_sort(sections, "enum", "bits") for row in section.rows)
    handles = " \\\n".join(
        f"  HANDLE({kind}, {row.name}, {row.cells[abi].value.replace(':', ', ')})"
        for kind, row in predefined(sections) if abi in row.cells)
    return f"""\
#pragma once

#include "src/mpi/base/front.hpp"

namespace plumb::abi {{

inline constexpr mpi::Numbers numbers{{
{members}}};

inline constexpr mpi::Front::Value values[mpi::constant_count] = {{
{values}}};

}}  // namespace plumb::abi

// HANDLE(kind, the core's constant, the cell...)
#define PLUMB_PREDEFINED_HANDLES(HANDLE) \\
{handles}
"""
