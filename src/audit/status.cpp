#include "src/audit/status.hpp"

namespace plumb::audit {

void StatusAnswers::answer_if_asked(bool is_polling) {
  [[gnu::tls_model("initial-exec")]] static constinit thread_local uint32_t answered = 0;
  const uint32_t question = page_.question();
  if (question == 0 || std::exchange(answered, question) == question) return;
  if (PythonStacks::runs_this_thread()) {
    const Unlocked unlocked(device_.lock());
    sites_.note_python();
  }
  const WholeLock whole(device_.lock());
  const WaitDescription wait = describe_wait(device_, clients_, sites_, is_polling);
  Findings findings;
  findings.add(wait.subject, wait.tally);
  if (std::exchange(messages_listed_for_, question) != question)
    add_unreceived_messages(device_, clients_, findings);
  page_.answer(findings);
}

}  // namespace plumb::audit
