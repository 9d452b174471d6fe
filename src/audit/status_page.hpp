#pragma once

#include <atomic>
#include <optional>

#include "device/bootstrap/bootstrap.hpp"
#include "src/audit/report/findings.hpp"

namespace plumb::audit {

// Memory through which `plumb status` asks a rank what it waits for. It has no name: the tool opens
// the rank's own descriptor under /proc, which the kernel allows only to the rank's user.
class StatusPage {
 public:
  static constexpr const char* label = "plumb-status";

  struct Owner {
    uint32_t job;
    int32_t job_size;
    int32_t rank;
    // As its own PID namespace numbers them. The thread is the one that started MPI.
    int32_t process;
    int32_t thread;
  };

  // Both give nothing if it cannot be had.
  static std::optional<StatusPage> create(const Identity& identity);
  static std::optional<StatusPage> open(const std::string& path);

  const Owner& owner() const { return head().owner; }

  // For the rank: a number that changes when it is asked, and is 0 while nobody listens. Each of
  // its waiting threads then answers.
  uint32_t question() const { return head().question.load(std::memory_order_acquire); }
  void answer(const Findings& findings);

  // For the tool. It waits until another that is asking has finished.
  void ask();
  bool has_answer() const;
  // Ends the question.
  Findings take_answers();

 private:
  static constexpr uint32_t layout = 1;
  static constexpr size_t bytes = 256 << 10;
  struct Head {
    std::atomic<uint32_t> version;
    Owner owner;
    uint32_t questions;
    std::atomic<uint32_t> question;
    // Bytes of answers, which follow.
    std::atomic<uint32_t> reserved;
    std::atomic<uint32_t> written;
  };

  explicit StatusPage(SharedMemory memory) : memory_(std::move(memory)), mapping_(memory_) {}
  Head& head() const { return *reinterpret_cast<Head*>(mapping_.data()); }
  char* answers() const { return reinterpret_cast<char*>(&head() + 1); }

  SharedMemory memory_;
  SharedMapping mapping_;
};

}  // namespace plumb::audit
