#include "device/platform/home.hpp"

#include <sched.h>

namespace plumb {

void Home::move(int64_t now) {
  constexpr int64_t period = 5'000'000;
  next_visit_ = now + period;
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0 || CPU_COUNT(&allowed) >= ranks_) return;
  int home = -1;
  for (int left = place_ % CPU_COUNT(&allowed); left >= 0;
       left -= CPU_ISSET(home, &allowed) ? 1 : 0)
    ++home;
  if (sched_getcpu() == home) return;
  cpu_set_t only;
  CPU_ZERO(&only);
  CPU_SET(home, &only);
  if (sched_setaffinity(0, sizeof only, &only) == 0) sched_setaffinity(0, sizeof allowed, &allowed);
}

}  // namespace plumb
