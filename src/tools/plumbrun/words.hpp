#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Reading what users write, on the command line and in files.
namespace plumb::launch {

using Words = std::vector<std::string>;

std::vector<std::string_view> split(std::string_view text, char separator);
std::optional<int> whole_number(std::string_view text);

// A line of a host, rank or application file.
struct Line {
  // "FILE:NUMBER".
  std::string place;
  Words words;

  [[noreturn]] void reject(std::string_view wanted) const;
  // Makes one word of "name = value".
  void join_assignments();
};

// The lines that hold words. Quotes, '#' and a backslash at the end of a line work as in a shell.
// Throws Fault::invalid_argument if there are none.
std::vector<Line> read_lines(const std::string& path);

// A path at which the program that replaces this one finds just these lines: `path` itself, if
// that is what it holds.
std::string path_of_clean_copy(const std::string& path, const std::vector<Line>& lines);

}  // namespace plumb::launch
