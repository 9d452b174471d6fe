#include "src/mpi/comm/agreement.hpp"

#include "device/collective/collectives.hpp"
#include "device/data/kernels.hpp"
#include "src/mpi/runtime/runtime.hpp"

namespace plumb::mpi {

Task Agreement::reach(Team team) {
  // One minimum finds the first rank that failed, and the least and the greatest value.
  struct Minima {
    int64_t failed_rank;
    int64_t value;
    int64_t inverted_value;
  } minima = {failure_ ? team.rank() : team.size(), value_, ~value_};
  const Reduction minimum = *builtin_reduction(Operator::min, Element::int64);
  co_await all_reduce(team, &minima, &minima, sizeof minima / sizeof(int64_t), minimum);

  if (minima.failed_rank != team.size()) {
    struct Notice {
      int code;
      char text[256];
    } notice = {};
    if (failure_) {
      notice.code = failure_->code;
      failure_->message.copy(notice.text, sizeof notice.text - 1);
    }
    co_await broadcast(team, Buffer::of(notice), static_cast<int>(minima.failed_rank));
    throw_own_failure();
    raise(notice.code, "the communicator's rank {} failed: {}", minima.failed_rank,
          &notice.text[0]);
  }
  if (minima.value != ~minima.inverted_value)
    raise(MPI_ERR_NOT_SAME, "{} differs between the ranks", name_);
}

void Agreement::reach(View& view) {
  Operation operation(view, Operation::internal);
  run_blocking(reach(Team(operation)));
}

void Agreement::throw_own_failure() const {
  if (failure_) throw Failure(*failure_);
}

}  // namespace plumb::mpi
