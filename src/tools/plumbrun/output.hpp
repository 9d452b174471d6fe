#pragma once

#include <list>
#include <map>
#include <string>

#include "device/platform/file_descriptor.hpp"
#include "src/tools/plumbrun/watch.hpp"

namespace plumb::launch {

// Merges streams into one of the launcher's descriptors, a whole line at a time, in bounded memory
// and without blocking. A stream whose unfinished line has been passed on, because it is a prompt
// or very long, has the sink to itself until it ends the line or falls silent.
class Sink {
 public:
  explicit Sink(int descriptor);
  explicit Sink(FileDescriptor file) : Sink(file.get()) { file_ = std::move(file); }

  // What becomes of a stream's lines.
  struct Treatment {
    std::string tag;
    bool timestamps = false;
    // A sink that no other stream writes to, and that gets them too.
    Sink* copy = nullptr;
  };
  // Returns the end that a rank writes to. With `terminal`, its C library flushes every line.
  FileDescriptor open_stream(Treatment treatment, bool terminal);
  // The launcher's own lines, which follow all that the streams have delivered so far.
  void say(std::string text);

  void prepare(Watch& watch) const;
  void advance(const Watch& watch);
  // Takes what the streams hold now, and closes them.
  void close_streams();
  bool idle() const { return streams_.empty() && queue_.empty(); }
  // The errno of the first write that failed, once. Output is dropped from then on.
  int take_error() { return std::exchange(error_, 0); }

 private:
  struct Stream {
    FileDescriptor source;
    Treatment treatment;
    std::string held;
    int64_t held_since = 0;
  };
  static void read_from(Stream& stream, size_t limit);
  void pass_on(Stream& stream, int64_t now);
  void append(const Treatment& treatment, std::string_view text);
  void write_queue();

  int descriptor_;
  FileDescriptor file_;
  // A write of any size returns promptly.
  bool regular_file_;
  bool broken_ = false;
  int error_ = 0;
  std::list<Stream> streams_;
  std::string queue_;
  std::string last_refusal_;
  bool mid_line_ = false;
  // Whose line is unfinished, if that stream is still open.
  const Stream* owner_ = nullptr;
  int64_t owned_until_ = 0;
};

// The launcher's standard output and error, which share a sink when they lead to the same place,
// and the files that it writes.
class Output {
 public:
  Output();

  Sink& out() { return sinks_.front(); }
  Sink& error() { return *error_; }
  // Makes the file and its folders, on first use. Unless `append`, it starts empty.
  Sink& file(const std::string& path, bool append);
  std::list<Sink>& sinks() { return sinks_; }
  bool idle() const;
  // Prints "plumbrun: message" on standard error.
  void say(std::string_view message);

 private:
  std::list<Sink> sinks_;
  Sink* error_;
  std::map<std::string, Sink*> files_;
};

}  // namespace plumb::launch
