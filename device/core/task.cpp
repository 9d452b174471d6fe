#include "device/core/task.hpp"

namespace plumb {

ThreadRule Resumption::thread_rule() const {
  const TaskPromise* outermost = &coroutine.promise();
  while (outermost->parent_) outermost = &outermost->parent_.promise();
  return outermost->thread_rule_;
}

}  // namespace plumb
