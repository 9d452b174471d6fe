#pragma once

#include "src/audit/failure/testimony.hpp"
#include "src/audit/report/findings.hpp"

namespace plumb::audit {

// Writes a testimony to a socket. It allocates nothing.
class Witness {
 public:
  explicit Witness(int socket) : socket_(socket) {}

  void write(testimony::Kind kind, std::string_view text, int64_t number = 0) const;
  void write(const Subject& side) const;
  // Of the calling thread; in a signal handler for a crash, from where that happened.
  void write_own_stack(bool is_crash) const;

 private:
  void write(const Frame& frame) const;
  void write_machine_frame(uintptr_t address) const;
  void write_python_stack() const;

  int socket_;
};

}  // namespace plumb::audit
