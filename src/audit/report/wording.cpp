#include "src/audit/report/wording.hpp"

#include <fmt/core.h>

#include <cstdio>

#include "device/core/text.hpp"

namespace plumb::audit {
namespace {

// A template's arguments can fill a screen.
std::string function_text(std::string_view function) {
  constexpr size_t longest = 60;
  if (function.size() <= longest || function.find("operator") != std::string_view::npos)
    return printable(function);
  std::string brief;
  int depth = 0;
  for (const char letter : function) {
    if (letter == '>' && depth > 0) --depth;
    if (depth == 0) brief += letter;
    if (letter == '<') ++depth;
  }
  return printable(brief);
}

std::string in_function(const Frame& frame, const std::string& place) {
  return frame.function.empty() ? place
                                : fmt::format("{} ({})", function_text(frame.function), place);
}

}  // namespace

std::string counted(uint64_t count, std::string_view noun) {
  if (noun == "info") noun = "info object";
  if (noun == "geometry" && count != 1) return fmt::format("{} geometries", count);
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string listed(std::string_view noun, const RankSet& set) {
  return fmt::format("{}{} {}", noun, set.size() == 1 ? "" : "s", set.text());
}

std::string frame_text(const Frame& frame) {
  if (frame.line > 0)
    return in_function(frame, fmt::format("{}:{}", printable(base_name(frame.file)), frame.line));
  return in_function(frame,
                     fmt::format("{}+{:#x}", printable(base_name(frame.module)), frame.offset));
}

std::string stack_lines(std::string_view lead, const Stack& stack) {
  if (stack.empty()) return fmt::format("      {}an unknown place\n", lead);
  std::string text = fmt::format("      {}{}\n", lead, frame_text(stack.front()));
  for (size_t index = 1; index < stack.size(); ++index) {
    const Frame& frame = stack[index];
    const bool same_file = frame.line > 0 && frame.file == stack[index - 1].file;
    text += index == 1 ? "      called from " : ", from ";
    text += same_file ? in_function(frame, fmt::format("line {}", frame.line)) : frame_text(frame);
  }
  return stack.size() > 1 ? text + "\n" : text;
}

std::string unreceived_text(const Group& group) {
  const auto& [subject, tally] = group;
  return fmt::format("{} on {} ({}): from {}, {}, on {}", counted(tally.count, subject.kind),
                     listed("rank", tally.ranks), counted(tally.bytes, "byte"),
                     tally.peers.empty() ? "another job" : listed("rank", tally.peers),
                     listed("tag", tally.tags),
                     subject.detail.empty() ? "other communicators" : printable(subject.detail));
}

void print_report(std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stderr);
  std::fflush(stderr);
}

}  // namespace plumb::audit
