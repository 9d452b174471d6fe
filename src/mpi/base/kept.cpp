#include "src/mpi/base/kept.hpp"

#include "src/mpi/base/library.hpp"

namespace plumb::mpi {

void let_go_of_shared(const Object& object) {
  if (SharedCount::remove_unless_last(object)) return;
  const WholeLock whole(library().lock);
  Ref<const Object>::adopt(&object);
}

}  // namespace plumb::mpi
