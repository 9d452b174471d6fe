#include "src/tools/plumbrun/rank_output.hpp"

#include <fmt/core.h>

namespace plumb::launch {
namespace {

struct StreamName {
  int job;
  int rank;
  int size;
  std::string_view stream;

  std::string fill_in(std::string_view pattern) const {
    std::string text;
    for (size_t at = 0; at < pattern.size(); ++at)
      if (pattern[at] == '%' && at + 1 < pattern.size())
        text += field(pattern[++at]);
      else
        text += pattern[at];
    return text;
  }

  std::string field(char letter) const {
    switch (letter) {
      case 'r': return std::to_string(rank);
      case 'R': return fmt::format("{:0{}}", rank, std::to_string(size).size());
      case 'g': return std::to_string(job);
      case 'j': return std::to_string(job + 1);
      case 'h': return name_of_this_host();
      case 's': return std::string(stream);
      case '%': return "%";
      default: return {'%', letter};
    }
  }
};

}  // namespace

RankOutput::RankOutput(Output& output, const OutputStyle& style, int job, int rank, int size,
                       bool among_others) {
  const auto open = [&](std::string_view stream, Sink& usual, const std::string& file) {
    const StreamName name{job, rank, size, stream};
    Sink::Treatment treatment{
        name.fill_in(style.timestamps && style.tag.empty() ? "<%s>:" : style.tag),
        style.timestamps};
    Sink* sink = &usual;
    if (!file.empty()) {
      const std::string path = name.fill_in(file);
      const bool is_shared = path == StreamName{job, rank + 1, size, stream}.fill_in(file);
      (style.copy && !is_shared ? treatment.copy : sink) =
          &output.file(path, among_others && is_shared);
    }
    return sink->open_stream(std::move(treatment), stream == "stdout");
  };
  out_ = open("stdout", output.out(), style.out_file);
  if (!style.merge_stderr) error_ = open("stderr", output.error(), style.error_file);
}

}  // namespace plumb::launch
