#include "src/audit/status_page.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cstring>

#include "device/core/error.hpp"

namespace plumb::audit {

std::optional<StatusPage> StatusPage::create(const Identity& identity) try {
  StatusPage page(create_shared_memory(label, bytes));
  page.head().owner = {identity.job->id(), identity.job->size(), identity.rank, getpid(), gettid()};
  page.head().version = layout;
  return page;
} catch (const Error&) {
  return std::nullopt;
}

std::optional<StatusPage> StatusPage::open(const std::string& path) {
  SharedMemory memory;
  const int file = memory.emplace_back(::open(path.c_str(), O_RDWR | O_CLOEXEC)).get();
  struct stat facts {};
  if (fstat(file, &facts) != 0 || facts.st_size != bytes || facts.st_uid != geteuid())
    return std::nullopt;
  StatusPage page(std::move(memory));
  if (page.head().version != layout) return std::nullopt;
  return page;
}

void StatusPage::answer(const Findings& findings) {
  const std::string text = findings.encode();
  uint32_t start = head().reserved;
  do {
    if (start + text.size() > bytes - sizeof(Head)) return;
  } while (!head().reserved.compare_exchange_weak(start, start + text.size()));
  std::memcpy(answers() + start, text.data(), text.size());
  head().written += text.size();
}

void StatusPage::ask() {
  flock(memory_[0].get(), LOCK_EX);
  head().reserved = head().written = 0;
  head().question = ++head().questions;
}

bool StatusPage::has_answer() const {
  return head().written != 0 && head().written == head().reserved;
}

Findings StatusPage::take_answers() {
  head().question = 0;
  Findings findings;
  try {
    const size_t length = std::min<size_t>(head().written, bytes - sizeof(Head));
    findings.add_encoded(std::string(answers(), length));
  } catch (const Error&) {
    // A thread was still writing; those before it count.
  }
  flock(memory_[0].get(), LOCK_UN);
  return findings;
}

}  // namespace plumb::audit
