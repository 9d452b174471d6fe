#include "src/audit/report/wording.hpp"

#include <fmt/core.h>

#include <cstdio>

#include "device/core/text.hpp"
#include "src/audit/report/stacks.hpp"

namespace plumb::audit {
namespace {

std::string in_function(const Frame& frame, const std::string& place) {
  return frame.function.empty() ? place
                                : fmt::format("{} ({})", function_text(frame.function), place);
}

}  // namespace

std::string counted(uint64_t count, std::string_view noun) {
  if (noun == "info") noun = "info object";
  if (noun.ends_with("ry") && count != 1)
    return fmt::format("{} {}ies", count, noun.substr(0, noun.size() - 1));
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string listed(std::string_view noun, const RankSet& set) {
  return fmt::format("{}{} {}", noun, set.size() == 1 ? "" : "s", set.text());
}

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

std::string place_text(const Frame& frame) {
  if (frame.line > 0) return fmt::format("{}:{}", printable(base_name(frame.file)), frame.line);
  return fmt::format("{}+{:#x}", printable(base_name(frame.module)), frame.offset);
}

std::string frame_text(const Frame& frame) { return in_function(frame, place_text(frame)); }

std::string stack_lines(std::string_view lead, const Stack& stack, std::span<const Group> others) {
  if (stack.empty()) return fmt::format("      {}an unknown place\n", lead);
  std::vector<const Stack*> stacks;
  for (const Group& other : others) stacks.push_back(&other.first.stack);
  const std::vector<const Frame*> frames = folded(stack, stacks);
  std::string text = fmt::format("      {}{}\n", lead, frame_text(*frames[0]));
  for (size_t index = 1; index < frames.size(); ++index) {
    const Frame* frame = frames[index];
    const Frame* callee = frames[index - 1];
    if (!frame) {
      text += ", ...";
      continue;
    }
    const bool same_file = frame->line > 0 && callee && frame->file == callee->file;
    text += index == 1 ? "      called from " : ", from ";
    text +=
        same_file ? in_function(*frame, fmt::format("line {}", frame->line)) : frame_text(*frame);
  }
  return frames.size() > 1 ? text + "\n" : text;
}

std::string side_lines(const Subject& side) {
  std::string text = side.detail.empty() ? "" : fmt::format("  {}\n", printable(side.detail));
  if (side.stack.empty()) return text;
  return text + stack_lines(side.call.empty() ? "in " : side.call + " in ", side.stack);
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
