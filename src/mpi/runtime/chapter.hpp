#pragma once

#include <memory>

namespace plumb::mpi {

// For a call that needs the runtime and finds none. It finishes a start that a session has put off,
// or else raises an error.
[[gnu::cold]] void demand_runtime();

// What one chapter keeps between init and finalize. The runtime makes it once world and self exist,
// and destroys it when the handles have been reclaimed and the device is still there. Each step
// runs on every rank, under the lock, in the order of life/runtime.cpp.
class Chapter {
 public:
  Chapter() = default;
  Chapter(const Chapter&) = delete;
  Chapter& operator=(const Chapter&) = delete;
  virtual ~Chapter() = default;

  // Every chapter has been made. May communicate.
  virtual void greet() {}
  // This rank is finalizing, and has yet to wait for any other: let go of what they may be waiting
  // for. It may run twice.
  virtual void give_way() {}
  // Finish pending work, such as buffered sends. May wait and communicate.
  virtual void finish_work() {}
};

// Lets a chapter's functions find its one object.
template <class Own>
class ChapterOf : public Chapter {
 public:
  // Null while there is no runtime.
  static Own* current() { return static_cast<Own*>(current_); }
  static Own& get() {
    if (!current_) [[unlikely]]
      demand_runtime();
    return *current();
  }

 protected:
  ChapterOf() { current_ = this; }
  ~ChapterOf() override { current_ = nullptr; }

 private:
  static inline ChapterOf* current_ = nullptr;
};

}  // namespace plumb::mpi
