#pragma once

#include "src/tools/plumbrun/options.hpp"
#include "src/tools/plumbrun/output.hpp"

namespace plumb::launch {

// The descriptors that one rank writes to, leading where `style` says.
//
// In a tag or a file's name, %r is the rank, %R the rank with leading zeros, %g the job counted
// from 0, %j from 1, %h the host, %s "stdout" or "stderr", and %% a percent sign.
class RankOutput {
 public:
  // `among_others` says that other processes write the output of the job's other ranks.
  RankOutput(Output& output, const OutputStyle& style, int job, int rank, int size,
             bool among_others = false);

  int out() const { return out_.get(); }
  int error() const { return error_ ? error_.get() : out_.get(); }

 private:
  FileDescriptor out_;
  FileDescriptor error_;
};

}  // namespace plumb::launch
