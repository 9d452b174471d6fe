#include "src/audit/report/suppressions.hpp"

#include <algorithm>

#include "device/core/error.hpp"
#include "device/core/text.hpp"
#include "device/platform/whole_file.hpp"
#include "src/audit/report/stacks.hpp"
#include "src/audit/report/wording.hpp"

namespace plumb::audit {
namespace {

constexpr size_t largest_suppression_file = size_t{1} << 20;
constexpr std::string_view blanks = " \t\f\v";

void append_utf8(std::string& text, uint32_t code) {
  const int trailing = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  const uint32_t lead = trailing == 0 ? 0 : 0xff80U >> trailing;
  text += static_cast<char>(lead | code >> 6 * trailing);
  for (int shift = 6 * (trailing - 1); shift >= 0; shift -= 6)
    text += static_cast<char>(0x80 | (code >> shift & 0x3f));
}

std::string from_utf16(std::string_view bytes, bool big_endian) {
  std::string text;
  uint32_t high = 0;
  for (size_t at = 0; at + 1 < bytes.size(); at += 2) {
    const uint32_t unit = static_cast<unsigned char>(bytes[at + !big_endian]) << 8 |
                          static_cast<unsigned char>(bytes[at + big_endian]);
    if ((unit & 0xfc00) == 0xd800)
      high = 0x10000 + ((unit & 0x3ff) << 10);
    else
      append_utf8(text, (unit & 0xfc00) == 0xdc00 ? high + (unit & 0x3ff) : unit);
  }
  return text;
}

// UTF-8 with \n line ends, and without what editors and web pages add unseen.
std::string plain_text(std::string_view content) {
  const bool big_endian = content.starts_with("\xfe\xff");
  const std::string text = big_endian || content.starts_with("\xff\xfe")
                               ? from_utf16(content, big_endian)
                               : std::string(content);
  return replaced(
      text, {{"\r\n", "\n"}, {"\r", "\n"}, {"\xef\xbb\xbf", ""}, {"\xc2\xa0", " "}, {"\x1a", ""}});
}

std::string_view trimmed(std::string_view text) {
  text = text.substr(0, text.find_last_not_of(blanks) + 1);
  return text.substr(std::min(text.find_first_not_of(blanks), text.size()));
}

// A lambda's name holds a # too, but never after a blank.
std::string_view without_comment(std::string_view line) {
  for (size_t at = 0; at < line.size(); ++at)
    if (line[at] == '#' && (at == 0 || blanks.find(line[at - 1]) != std::string_view::npos))
      return line.substr(0, at);
  return line;
}

// Takes the kind off the front of `line`. Its words may be joined by a blank, - or _.
std::string_view take_kind(std::string_view& line, std::span<const std::string_view> kinds) {
  std::string words = lower_case(line) + " ";
  std::replace_if(
      words.begin(), words.end(),
      [](char letter) { return letter == '-' || letter == '_' || letter == '\t'; }, ' ');
  for (const std::string_view kind : kinds) {
    const size_t end = kind.size() + (words.starts_with(std::string(kind) + "s ") ? 1 : 0);
    if (!words.starts_with(kind) || (end < line.size() && blanks.find(line[end]) == blanks.npos))
      continue;
    line = trimmed(line.substr(end));
    // The report counts "info objects".
    for (const std::string_view noun : {"object ", "objects "})
      if (kind == "info" && lower_case(line).starts_with(noun))
        line = trimmed(line.substr(noun.size()));
    return kind;
  }
  return {};
}

std::string describe_unknown_kind(std::string_view word, std::span<const std::string_view> kinds) {
  const std::string_view guess = nearest_word(lower_case(word), kinds.subspan(1));
  std::string advice = fmt::format("did you mean \"{}\"?", guess);
  if (guess.empty()) {
    advice = "write KIND PATTERN, where KIND is one of";
    for (const std::string_view kind : kinds) advice += fmt::format(" {},", kind);
    advice.pop_back();
  }
  return fmt::format("\"{}\" is no kind of leak; {}", printable(word.substr(0, 60)), advice);
}

// How many of the innermost frames a line may name.
size_t reach_of(const Suppression& suppression, const Stack& stack) {
  constexpr size_t machine_frames_in_version_1 = 20;
  size_t machine_frames = 0;
  for (size_t index = 0; index < stack.size(); ++index) {
    const Frame& frame = stack[index];
    if (suppression.is_by_caller && !frame.is_inlined && !is_scaffolding(frame)) return index + 1;
    if (suppression.version > 1 || frame.is_python()) continue;
    if (machine_frames == machine_frames_in_version_1 || is_in_c_library(frame)) return index;
    if (!frame.is_inlined) ++machine_frames;
  }
  return stack.size();
}

// Whatever the file's syntax would take for more than a letter becomes a wildcard.
std::string as_pattern(std::string_view name) {
  std::string pattern(name);
  for (char& letter : pattern)
    if (letter < ' ' || letter > '~' || letter == '#' || letter == '*') letter = '?';
  if (!pattern.empty() && std::string_view(" \"'").find(pattern[0]) != std::string_view::npos)
    pattern[0] = '?';
  if (pattern.ends_with(' ')) pattern.back() = '?';
  return pattern;
}

}  // namespace

// Not fnmatch, whose brackets and backslashes would get in the way of C++ names, and whose
// answer depends on the application's locale.
bool matches_glob(std::string_view pattern, std::string_view text) {
  size_t at = 0;
  size_t after_star = std::string_view::npos;
  size_t star_reach = 0;
  for (size_t index = 0; index < text.size();) {
    if (at < pattern.size() && pattern[at] == '*') {
      after_star = ++at;
      star_reach = index;
    } else if (at < pattern.size() && (pattern[at] == '?' || pattern[at] == text[index])) {
      ++at;
      ++index;
    } else if (after_star == std::string_view::npos) {
      return false;
    } else {
      at = after_star;
      index = ++star_reach;
    }
  }
  return pattern.find_first_not_of('*', at) == std::string_view::npos;
}

bool Suppression::matches(const Subject& subject) const {
  if (kind != "*" && kind != subject.kind) return false;
  const auto names = [&](std::string_view text) {
    return !text.empty() && matches_glob(pattern, text);
  };
  const auto names_path = [&](std::string_view path) {
    return names(path) || names(base_name(path));
  };
  const auto names_frame = [&](const Frame& frame) {
    if (names(frame.function) || names_path(frame.module) || names_path(frame.file) ||
        (frame.line > 0 && names_path(fmt::format("{}:{}", frame.file, frame.line))))
      return true;
    // As the report prints them. In version 1 a wildcard must not reach further than it did.
    const auto is_printed = [&](const std::string& text) {
      return version > 1 ? names(text) : pattern == text;
    };
    return is_printed(function_text(frame.function)) || is_printed(place_text(frame)) ||
           is_printed(frame_text(frame));
  };
  if (!is_by_caller && (pattern == "*" || names(subject.call) || names(subject.detail)))
    return true;
  return std::ranges::any_of(std::span(subject.stack).first(reach_of(*this, subject.stack)),
                             names_frame);
}

std::string suppression_line_for(const Subject& subject) {
  const Stack& stack = subject.stack;
  if (stack.empty()) {
    const std::string& name = subject.detail.empty() ? subject.call : subject.detail;
    return fmt::format("{} {}", subject.kind, name.empty() ? "*" : as_pattern(name));
  }
  const Frame& caller = stack[0];
  // A line's number would not outlast the next edit.
  const std::string name =
      caller.function.empty()
          ? std::string(base_name(caller.line > 0 ? caller.file : caller.module))
      : caller.line > 0 ? fmt::format("{} ({}:", function_text(caller.function),
                                      printable(base_name(caller.file)))
                        : caller.function;
  return fmt::format("{} by {}{}", subject.kind, as_pattern(name), name.ends_with(':') ? "*)" : "");
}

std::vector<Suppression> parse_suppressions(std::string_view content, std::string_view file_name,
                                            std::span<const std::string_view> kinds) {
  std::vector<std::string_view> choices{"*"};
  choices.insert(choices.end(), kinds.begin(), kinds.end());
  std::vector<Suppression> suppressions;
  const std::string text = plain_text(content) + "\n";
  int number = 0;
  int version = 1;
  const auto reject = [&](std::string_view cause) {
    fail(Fault::setting, "suppression file {}, line {}: {}", printable(file_name), number, cause);
  };
  for (size_t start = 0; start < text.size(); start = text.find('\n', start) + 1) {
    ++number;
    std::string_view line(&text[start], text.find('\n', start) - start);
    if (line.find('\0') != std::string_view::npos) reject("this is not text; save it as UTF-8");
    line = trimmed(without_comment(line));
    if (line.empty()) continue;
    const std::string_view word = line.substr(0, line.find_first_of(blanks));
    if (lower_case(word) == "version") {
      const std::string_view given = trimmed(line.substr(word.size()));
      if (given != "1" && given != "2")
        reject(
            fmt::format("it says \"{}\", but this Plumb reads versions 1 and 2", printable(line)));
      version = given[0] - '0';
      continue;
    }
    const std::string_view kind = take_kind(line, choices);
    if (kind.empty()) reject(describe_unknown_kind(word, choices));
    const bool is_by_caller =
        version > 1 && lower_case(line.substr(0, line.find_first_of(blanks))) == "by";
    if (is_by_caller) line = trimmed(line.substr(2));
    if (line.size() >= 2 && line.front() == line.back() && (line[0] == '"' || line[0] == '\''))
      line = line.substr(1, line.size() - 2);
    if (line.empty())
      reject(fmt::format("\"{}\" needs a function, file or library after it, or * for all", kind));
    suppressions.push_back({number, std::string(kind), std::string(line), is_by_caller, version});
  }
  return suppressions;
}

std::vector<Suppression> read_suppressions(const std::string& path,
                                           std::span<const std::string_view> kinds) {
  std::string content;
  try {
    content = read_whole_file(path, largest_suppression_file);
  } catch (const Error& error) {
    fail(Fault::setting, "suppression file: {}", error.what());
  }
  return parse_suppressions(content, path, kinds);
}

}  // namespace plumb::audit
