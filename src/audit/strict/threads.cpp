#include "src/audit/strict/threads.hpp"

#include <algorithm>
#include <mutex>

namespace plumb::audit {
namespace {

// The standard lets any thread make these at any time.
bool is_always_allowed(std::string_view call) {
  for (const std::string_view start : {"MPI_T_", "MPI_Info_", "MPI_Session_", "MPI_Error_",
                                       "MPI_Errhandler_", "MPI_Add_error_", "MPI_Remove_error_"})
    if (call.starts_with(start)) return true;
  return !call.starts_with("MPI_");
}

}  // namespace

ThreadCheck::~ThreadCheck() {
  if (end_of_thread_) pthread_key_delete(*end_of_thread_);
}

void ThreadCheck::limit(Checks::Threads threads, const char* level_name) {
  threads_ = threads;
  main_thread_ = pthread_self();
  init_site_ = sites_.current();
  const auto forget_thread = [](void* state) {
    auto& check = *static_cast<ThreadCheck*>(state);
    const std::lock_guard guard(check.device_.lock());
    if (check.last_thread_ == &innermost_call) check.last_thread_ = nullptr;
  };
  if (pthread_key_t key{};
      threads == Checks::Threads::one_at_a_time && pthread_key_create(&key, forget_thread) == 0)
    end_of_thread_ = key;
  level_name_ = level_name;
}

void ThreadCheck::entering(const ApplicationCall& call) {
  if (!level_name_ || call.outer()) return;
  const bool is_funneled = threads_ == Checks::Threads::only_this;
  if ((is_funneled && pthread_equal(main_thread_, pthread_self()) != 0) ||
      is_always_allowed(call.name) || device_.lock().is_held_here())
    return;
  const std::lock_guard guard(device_.lock());
  if (!is_funneled) return check_alone();
  convict_unless_allowed("a second thread calls MPI",
                         {sites_.subject(sites_.current(), "", "that thread's call is")});
}

void ThreadCheck::check_alone() {
  if (!end_of_thread_) return;
  const Site site = sites_.current();
  if (last_thread_ && last_thread_ != &innermost_call &&
      __atomic_load_n(last_thread_, __ATOMIC_RELAXED))
    convict_unless_allowed("two threads are in MPI at once",
                           {sites_.subject(site, "", "one calls"),
                            sites_.subject(last_site_, "", "while the other is in")});
  pthread_setspecific(*end_of_thread_, this);
  last_thread_ = &innermost_call;
  last_site_ = site;
}

void ThreadCheck::convict_unless_allowed(std::string_view what, std::vector<Subject> sides) const {
  // A session has a level of its own.
  if (std::ranges::any_of(clients_, &Client::any_thread_may_call)) return;
  sides.push_back(sites_.subject(init_site_, "", "the level was set by"));
  verdicts_.convict(fmt::format("{}, under {}", what, level_name_.load()), std::move(sides));
}

}  // namespace plumb::audit
