#pragma once

#include "device/collective/table/rules.hpp"

// This folder reads and writes tuning files, whose rules come before the built-in ones.
namespace plumb {

// The rules of a tuning file, in order; none for an empty path. Throws an Error with the path, the
// line and the cause.
std::vector<Rule> read_tuning(const std::string& path);

// What a tuning file starts with, and one rule of it. The rule must be for one collective.
std::string tuning_preamble();
std::string tuning_text(const Rule& rule);

}  // namespace plumb
