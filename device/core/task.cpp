#include "device/core/task.hpp"

namespace plumb {

Reach Resumption::reach() const {
  const TaskPromise* outermost = &coroutine.promise();
  while (outermost->parent_) outermost = &outermost->parent_.promise();
  return outermost->reach_;
}

}  // namespace plumb
