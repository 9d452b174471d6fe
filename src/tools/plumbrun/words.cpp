#include "src/tools/plumbrun/words.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <charconv>

#include "device/core/error.hpp"
#include "device/core/text.hpp"
#include "device/platform/file_descriptor.hpp"
#include "device/platform/whole_file.hpp"

namespace plumb::launch {
namespace {

constexpr size_t largest_file = 64 << 20;

// Takes the next line off `text`, with its end.
std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  if (text.starts_with('\r')) text.remove_prefix(1);
  if (text.starts_with('\n')) text.remove_prefix(1);
  return line;
}

// Returns whether the line goes on in the next.
bool add_words(Line& line, std::string_view text) {
  char quote = 0;
  bool in_word = false;
  for (size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (quote == 0 && (letter == ' ' || letter == '\t')) {
      in_word = false;
      continue;
    }
    if (quote == 0 && letter == '#' && !in_word) break;
    if (quote == 0 && letter == '\\' && text.find_first_not_of(" \t", at + 1) == std::string::npos)
      return true;
    if (!std::exchange(in_word, true)) line.words.emplace_back();
    if (quote == 0 ? letter == '"' || letter == '\'' : letter == quote)
      quote = quote == 0 ? letter : '\0';
    else
      line.words.back() += quote == 0 && letter == '\\' ? text[++at] : letter;
  }
  if (quote != 0) fail(Fault::invalid_argument, "{}: a quote is not closed", line.place);
  return false;
}

}  // namespace

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t start = 0; start < text.size();) {
    const size_t end = std::min(text.find(separator, start), text.size());
    parts.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

std::optional<int> whole_number(std::string_view text) {
  int value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end() || value < 0) return std::nullopt;
  return value;
}

void Line::reject(std::string_view wanted) const {
  fail(Fault::invalid_argument, "{}: expected {}, not '{}'", place, wanted,
       printable(fmt::format("{}", fmt::join(words, " ")).substr(0, 200)));
}

void Line::join_assignments() {
  Words joined;
  for (const std::string& word : words)
    if (!joined.empty() && (word.starts_with('=') || joined.back().ends_with('=')))
      joined.back() += word;
    else
      joined.push_back(word);
  words = std::move(joined);
}

std::vector<Line> read_lines(const std::string& path) {
  const std::string contents = read_whole_file(path, largest_file);
  std::string_view text = contents;
  if (text.find('\0') != std::string::npos)
    fail(Fault::invalid_argument, "{} is not plain text; save it as UTF-8", printable(path));
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);

  std::vector<Line> lines;
  for (int number = 1; !text.empty(); ++number) {
    Line line{fmt::format("{}:{}", printable(path), number), {}};
    while (add_words(line, take_line(text))) ++number;
    if (!line.words.empty()) lines.push_back(std::move(line));
  }
  if (lines.empty()) fail(Fault::invalid_argument, "{} has no entries", printable(path));
  return lines;
}

std::string path_of_clean_copy(const std::string& path, const std::vector<Line>& lines) {
  std::string text;
  for (const Line& line : lines) text += fmt::format("{}\n", fmt::join(line.words, " "));
  struct stat status {};
  const bool can_be_read_again = stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
  if (can_be_read_again && read_whole_file(path, largest_file) == text) return path;

  FileDescriptor copy(memfd_create("plumbrun", 0));
  if (!copy || write(copy.get(), text.data(), text.size()) != std::ssize(text))
    fail_with_errno("cannot copy " + printable(path));
  return fmt::format("/proc/self/fd/{}", copy.release());
}

}  // namespace plumb::launch
