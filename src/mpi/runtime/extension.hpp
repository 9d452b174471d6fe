#pragma once

namespace plumb::mpi {

// A chapter's part in init and finalize. Define one static object of a derived
// class; it registers itself. Each step runs on every rank, under the lock.
class Extension {
 public:
  Extension();
  Extension(const Extension&) = delete;
  Extension& operator=(const Extension&) = delete;

  // World and self exist.
  virtual void start() {}
  // Every extension has started. May communicate.
  virtual void greet() {}
  // This rank is finalizing, and has yet to wait for any other: let go of what they may be waiting
  // for. It may run twice.
  virtual void give_way() {}
  // Finish pending work, such as buffered sends. May wait and communicate.
  virtual void finish_work() {}
  // The handles have been reclaimed. Let go of everything that refers to the device.
  virtual void stop() {}

  // In one order on all ranks.
  static void run_all(void (Extension::*step)());

 protected:
  ~Extension() = default;

 private:
  Extension* next_;
};

}  // namespace plumb::mpi
