#pragma once

#include <string>
#include <string_view>

// Each throws an Error that names the path.
namespace plumb {

// Refuses a regular file past the limit unread, and anything else once it has given that much.
std::string read_whole_file(const std::string& path, size_t most_bytes);

// Goes through a temporary file and a rename, so a failure or a kill leaves the old file whole.
void replace_file(const std::string& path, std::string_view contents);

// Fails now if `replace_file` would be refused, so that no long run ends in that.
void require_replaceable(const std::string& path);

}  // namespace plumb
