#include "src/mpi/coll/observer.hpp"

namespace plumb::mpi {

void CollectiveObserver::attach() {
  detach();
  next_ = std::exchange(first_, this);
}

void CollectiveObserver::detach() {
  CollectiveObserver** link = &first_;
  while (*link && *link != this) link = &(*link)->next_;
  if (*link) *link = next_;
}

}  // namespace plumb::mpi
