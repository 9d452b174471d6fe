#pragma once

#include "src/audit/status_page.hpp"
#include "src/audit/waits.hpp"

namespace plumb::audit {

// Answers `plumb status` from the threads that wait or poll, which look at one word now and then.
class StatusAnswers final : public Events {
 public:
  StatusAnswers(Device& device, const Clients& clients, CallSites& sites, StatusPage& page)
      : device_(device), clients_(clients), sites_(sites), page_(page) {}

  void stalled(int64_t /*nanoseconds*/) override { answer_if_asked(false); }
  void polled(uint64_t /*times*/) override { answer_if_asked(true); }

 private:
  void answer_if_asked(bool is_polling);

  Device& device_;
  const Clients& clients_;
  CallSites& sites_;
  StatusPage& page_;
  uint32_t messages_listed_for_ = 0;
};

}  // namespace plumb::audit
