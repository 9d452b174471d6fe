#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

namespace plumb::record {

// While it exists, a signal that would end this program only cuts short the wait for a Child. The
// program ends by that signal in the destructor, when what was made since has been cleared away.
class PostponedEnd {
 public:
  PostponedEnd();
  PostponedEnd(const PostponedEnd&) = delete;
  PostponedEnd& operator=(const PostponedEnd&) = delete;
  ~PostponedEnd();
};

// A command in a process group of its own, one at a time. It ends with its owner, and gets the
// signals that end this program.
class Child {
 public:
  // It reads nothing, and writes to `output`.
  explicit Child(const std::vector<std::string>& words, int output = 1);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  // Nothing if it still runs after that long. Else how it failed, or an empty text for success.
  std::optional<std::string> wait(double seconds);

 private:
  pid_t id_;
  bool reaped_ = false;
  bool is_ending_ = false;
};

std::string own_program();
// Up to the program to run.
std::vector<std::string> plumbrun_words(int64_t ranks);
// As a shell must be given it.
std::string shell_word(std::string_view word);

}  // namespace plumb::record
