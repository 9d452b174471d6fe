#pragma once

#include <pthread.h>

#include "src/audit/strict/verdict.hpp"
#include "src/events/application_call.hpp"
#include "src/events/checks.hpp"
#include "src/events/client.hpp"

namespace plumb::audit {

// Holds the application to the thread level that it asked for.
class ThreadCheck {
 public:
  ThreadCheck(Device& device, const Clients& clients, CallSites& sites, Verdicts& verdicts)
      : device_(device), clients_(clients), sites_(sites), verdicts_(verdicts) {}
  ~ThreadCheck();

  void limit(Checks::Threads threads, const char* level_name);
  // In any thread, which holds no lock.
  void entering(const ApplicationCall& call);

 private:
  void check_alone();
  void convict_unless_allowed(std::string_view what, std::vector<Subject> sides) const;

  Device& device_;
  const Clients& clients_;
  CallSites& sites_;
  Verdicts& verdicts_;
  // Null until there is a limit. The next three are set before it.
  std::atomic<const char*> level_name_ = nullptr;
  Checks::Threads threads_{};
  pthread_t main_thread_{};
  Site init_site_ = 0;

  // Where the thread that called last keeps its current call. It is cleared when that thread ends.
  ApplicationCall* const* last_thread_ = nullptr;
  Site last_site_ = 0;
  std::optional<pthread_key_t> end_of_thread_;
};

}  // namespace plumb::audit
