#include "device/platform/preferred_processor.hpp"

#include <sched.h>

namespace plumb {

void PreferredProcessor::move(int64_t now) {
  constexpr int64_t period = 5'000'000;
  next_move_ = now + period;
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0 || CPU_COUNT(&allowed) >= ranks_) return;
  int preferred = -1;
  for (int left = place_ % CPU_COUNT(&allowed); left >= 0;
       left -= CPU_ISSET(preferred, &allowed) ? 1 : 0)
    ++preferred;
  if (sched_getcpu() == preferred) return;
  cpu_set_t only;
  CPU_ZERO(&only);
  CPU_SET(preferred, &only);
  if (sched_setaffinity(0, sizeof only, &only) == 0) sched_setaffinity(0, sizeof allowed, &allowed);
}

}  // namespace plumb
