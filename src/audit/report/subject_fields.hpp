#pragma once

#include "src/audit/fields.hpp"
#include "src/audit/report/findings.hpp"

// The fields of what the ranks' reports have in common.
namespace plumb::audit {

template <class Codec, class T>
void subject_fields(Codec& codec, T& subject) {
  for (auto* text : {&subject.kind, &subject.call, &subject.detail}) codec.text("a subject", *text);
  codec.list("a stack", subject.stack, [&](auto& frame) {
    codec.text("a module", frame.module);
    if (frame.is_python()) {
      codec.text("a function", frame.function);
      codec.text("a file", frame.file);
      codec.number("a line", frame.line);
    } else {
      codec.text("a build ID", frame.build_id);
      codec.number("an offset", frame.offset);
    }
  });
}

template <class Codec, class Runs, class Count>
void runs_fields(Codec& codec, Runs& runs, Count&& unlisted) {
  codec.list("a set", runs, [&](auto& run) {
    for (auto* field : {&run.first, &run.width, &run.stride, &run.repeats})
      codec.number("a run", *field);
  });
  codec.number("the rest of a set", unlisted);
}

inline void set_fields(FieldWriter& writer, const RankSet& set) {
  runs_fields(writer, set.runs(), set.unlisted());
}

inline void set_fields(FieldReader& reader, RankSet& set) {
  std::vector<RankSet::Run> runs;
  int64_t unlisted = 0;
  runs_fields(reader, runs, unlisted);
  set = {std::move(runs), unlisted};
}

}  // namespace plumb::audit
