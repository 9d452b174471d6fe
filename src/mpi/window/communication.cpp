#include <mutex>

#include "src/mpi/request/request.hpp"
#include "src/mpi/window/api.hpp"
#include "src/mpi/window/checked.hpp"
#include "src/mpi/window/endpoint.hpp"

namespace plumb::mpi {
namespace {

// The target's four arguments.
struct TargetData {
  int rank;
  int64_t displacement;
  int64_t count;
  const Datatype& type;
};

// Memory of the caller's.
struct OwnData {
  OwnData() = default;
  OwnData(const void* address, int64_t count, const Datatype& datatype, const char* argument)
      : buffer(datatype.buffer(address, count, argument)), type(&datatype) {}
  const Layout* layout() const { return type ? &type->layout() : nullptr; }

  Buffer buffer;
  const Datatype* type = nullptr;
};

[[noreturn, gnu::cold]] void reject_excess(const char* source, size_t bytes, const char* sink,
                                           size_t room) {
  raise(MPI_ERR_TRUNCATE, "the {} has {} bytes of data, but the {} takes only {}", source, bytes,
        sink, room);
}

Place locate(const Endpoint& endpoint, const TargetData& target, size_t bytes) {
  const bool dynamic = endpoint.exposure().is_dynamic();
  const Parts::Part& part = endpoint.parts()[target.rank];
  if (target.displacement < 0 && !dynamic)
    raise(MPI_ERR_DISP, "target_disp is {}, which is negative", target.displacement);
  const Layout& layout = target.type.layout();
  const bool one_run = Buffer(nullptr, target.count, layout).is_contiguous();
  Place place{0, bytes, one_run ? nullptr : &layout};
  if (__builtin_mul_overflow(target.displacement, part.unit, &place.offset) ||
      __builtin_add_overflow(place.offset, one_run ? layout.true_lower_bound() : 0, &place.offset))
    raise(MPI_ERR_RMA_RANGE, "target_disp is {}, which is outside any window", target.displacement);
  if (const Place::Span span = place.span(); !dynamic && (span.low < 0 || span.high > part.bytes))
    raise(MPI_ERR_RMA_RANGE, "the access covers bytes {} to {}, but rank {}'s window has {} bytes",
          __int128_t{span.low}, span.high - 1, target.rank, part.bytes);
  return place;
}

// As with a send and its receive, the data may be shorter than the room for them.
Ref<Activity> issue(Window& window, Action action, const OwnData& operand, const OwnData& result,
                    const TargetData& target) {
  if (target.rank == MPI_PROC_NULL) return nullptr;
  Endpoint& endpoint = window.endpoint();
  endpoint.check_rank(target.rank, "target_rank");
  const size_t room = target.type.checked_bytes(target.count);
  const size_t given = operand.buffer.bytes();
  if (operand.type && given > room) reject_excess("origin", given, "target", room);
  const size_t bytes = operand.type ? given : room;
  if (action.fetches() && bytes > result.buffer.bytes())
    reject_excess("target", bytes, "origin", result.buffer.bytes());
  endpoint.epochs().admit(target.rank);
  if (bytes == 0) return nullptr;
  const Place place = locate(endpoint, target, bytes);
  const Access access{action,
                      target.rank,
                      place,
                      operand.buffer,
                      result.buffer.slice(0, action.fetches() ? bytes : 0),
                      operand.layout(),
                      result.layout()};
  if (active_checks) [[unlikely]]
    check::access(window, access);
  return endpoint.path().start(access);
}

void check_same_elements(const OwnData& own, const Datatype& target) {
  if (own.buffer.bytes() != 0 &&
      (!own.type->basic() || own.type->primitive().element != target.primitive().element))
    raise(MPI_ERR_TYPE, "the origin's datatype, {}, is not made of the target's {}",
          describe(*own.type), describe(*target.basic()));
}

Ref<Activity> issue_accumulate(Window& window, const Op& op, const OwnData& operand,
                               const OwnData& result, const TargetData& target) {
  const Operator which = op.which();
  if (which == Operator::user) raise(MPI_ERR_OP, "op is not predefined, as it must be here");
  if (which == Operator::no_op && !result.type)
    raise(MPI_ERR_OP, "op is MPI_NO_OP, which needs a call that fetches");
  if (which != Operator::replace && which != Operator::no_op && target.type.size() != 0) {
    if (!target.type.basic())
      raise(MPI_ERR_TYPE, "target_datatype is made of more than one predefined datatype");
    if (!target.type.admits(which))
      raise(MPI_ERR_OP, "{} is not defined for {}", op.name(), describe(*target.type.basic()));
    check_same_elements(operand, target.type);
    check_same_elements(result, target.type);
  }
  const Action action{result.type ? Action::get_accumulate : Action::accumulate, which,
                      target.type.primitive().element};
  return issue(window, action, operand, result, target);
}

OwnData operand_unless_ignored(const void* address, int64_t count, DatatypeHandle type,
                               const Op& op) {
  if (op.which() == Operator::no_op) return {};
  return {address, Count(count, "origin_count"), resolve<Datatype>(type, "origin_datatype"),
          "origin_addr"};
}

void check_single_element(const Datatype& type) {
  if (!type.basic() || type.size() != type.basic()->size())
    raise(MPI_ERR_TYPE, "datatype is {}, but it must be predefined", describe(type));
}

// The commonest access needs few checks: one run of bytes, alike at both ends. This gives its
// offset in the target's part, or -1 for all else, errors included.
[[gnu::always_inline]] inline int64_t plain_offset(Endpoint& endpoint, const void* address,
                                                   const Buffer& own, int rank,
                                                   int64_t displacement) {
  if (active_checks || !endpoint.has_rank(rank) || !own.is_contiguous() || own.data() != address ||
      own.bytes() == 0)
    return -1;
  const Parts::Part& part = endpoint.parts()[rank];
  int64_t offset = 0;
  if (displacement < 0 || __builtin_mul_overflow(displacement, part.unit, &offset) ||
      offset > part.bytes - static_cast<int64_t>(own.bytes()))
    return -1;
  endpoint.epochs().admit(rank);
  return offset;
}

// Does a put or get if it is of that kind. In mapped memory it needs no path.
template <Action::Verb verb>
[[gnu::always_inline]] inline bool copy_plainly(Window& window, const void* address,
                                                const Buffer& own, int rank, int64_t displacement) {
  Endpoint& endpoint = window.endpoint();
  const int64_t offset = plain_offset(endpoint, address, own, rank, displacement);
  if (offset < 0) return false;
  constexpr bool putting = verb == Action::put;
  if (std::byte* base = endpoint.mapped_base(rank)) {
    const std::span run(base + offset, own.bytes());
    putting ? own.pack(0, run) : own.unpack(0, run);
  } else {
    endpoint.path().start(
        {{verb}, rank, {offset, own.bytes()}, putting ? own : Buffer(), putting ? Buffer() : own});
  }
  return true;
}

// Does an accumulate of that kind if its elements are predefined, few, and in mapped memory.
bool accumulate_plainly(Endpoint& endpoint, const void* address, const OwnData& operand,
                        const Op& op, const TargetData& target) {
  const Datatype& type = target.type;
  if (type.basic() != &type || op.which() == Operator::no_op || !type.admits(op.which()) ||
      operand.buffer.bytes() > piece_bytes)
    return false;
  const int64_t offset =
      plain_offset(endpoint, address, operand.buffer, target.rank, target.displacement);
  std::byte* base = offset < 0 ? nullptr : endpoint.mapped_base(target.rank);
  if (!base) return false;
  const Reduction::Kernel kernel = op.kernel(type.primitive().element);
  const std::lock_guard guard(endpoint.guard_of(target.rank));
  kernel(base + offset, address, base + offset, target.count, nullptr);
  return true;
}

void fetch_and_combine(Reduction::Kernel kernel, SpinLock& lock, std::byte* element,
                       const void* operand, const Buffer& result) {
  std::byte before[largest_element];
  const std::span<std::byte> bytes(before, result.bytes());
  {
    const std::lock_guard guard(lock);
    Buffer(element, bytes.size()).pack(0, bytes);
    kernel(element, operand, element, 1, nullptr);
  }
  result.unpack(0, bytes);
}

RequestHandle request_for(Window& window, Ref<Activity> activity) {
  const Ref<TaskRequest> request =
      active_checks ? check::request_for_access(window) : make_ref<TaskRequest>(&window);
  request->launch(activity ? Activity::claim(std::move(activity)) : Task());
  // A program may poll the target with requests that are always complete.
  window.endpoint().path().keep_moving();
  return publish<Request>(*request);
}

}  // namespace

namespace api {

void Put(const void* origin_addr, Count origin_count, Datatype& origin_datatype, int target_rank,
         int64_t target_disp, Count target_count, Datatype& target_datatype, Window& win) {
  const OwnData operand(origin_addr, origin_count, origin_datatype, "origin_addr");
  if (&origin_datatype == &target_datatype && origin_count == target_count &&
      copy_plainly<Action::put>(win, origin_addr, operand.buffer, target_rank, target_disp))
    return;
  issue(win, {Action::put}, operand, {}, {target_rank, target_disp, target_count, target_datatype});
}

void Rput(const void* origin_addr, Count origin_count, Datatype& origin_datatype, int target_rank,
          int64_t target_disp, Count target_count, Datatype& target_datatype, Window& win,
          RequestHandle& request) {
  const OwnData operand(origin_addr, origin_count, origin_datatype, "origin_addr");
  const TargetData target{target_rank, target_disp, target_count, target_datatype};
  request = request_for(win, issue(win, {Action::put}, operand, {}, target));
}

void Get(void* origin_addr, Count origin_count, Datatype& origin_datatype, int target_rank,
         int64_t target_disp, Count target_count, Datatype& target_datatype, Window& win) {
  const OwnData result(origin_addr, origin_count, origin_datatype, "origin_addr");
  if (&origin_datatype == &target_datatype && origin_count == target_count &&
      copy_plainly<Action::get>(win, origin_addr, result.buffer, target_rank, target_disp))
    return;
  issue(win, {Action::get}, {}, result, {target_rank, target_disp, target_count, target_datatype});
}

void Rget(void* origin_addr, Count origin_count, Datatype& origin_datatype, int target_rank,
          int64_t target_disp, Count target_count, Datatype& target_datatype, Window& win,
          RequestHandle& request) {
  const OwnData result(origin_addr, origin_count, origin_datatype, "origin_addr");
  const TargetData target{target_rank, target_disp, target_count, target_datatype};
  Ref<Activity> activity = issue(win, {Action::get}, {}, result, target);
  if (target_rank != MPI_PROC_NULL) win.endpoint().path().finish_gets(target_rank);
  request = request_for(win, std::move(activity));
}

void Accumulate(const void* origin_addr, Count origin_count, Datatype& origin_datatype,
                int target_rank, int64_t target_disp, Count target_count, Datatype& target_datatype,
                Op& op, Window& win) {
  const OwnData operand(origin_addr, origin_count, origin_datatype, "origin_addr");
  const TargetData target{target_rank, target_disp, target_count, target_datatype};
  if (&origin_datatype == &target_datatype && origin_count == target_count &&
      accumulate_plainly(win.endpoint(), origin_addr, operand, op, target))
    return;
  issue_accumulate(win, op, operand, {}, target);
}

void Raccumulate(const void* origin_addr, Count origin_count, Datatype& origin_datatype,
                 int target_rank, int64_t target_disp, Count target_count,
                 Datatype& target_datatype, Op& op, Window& win, RequestHandle& request) {
  const OwnData operand(origin_addr, origin_count, origin_datatype, "origin_addr");
  const TargetData target{target_rank, target_disp, target_count, target_datatype};
  request = request_for(win, issue_accumulate(win, op, operand, {}, target));
}

void Get_accumulate(const void* origin_addr, int64_t origin_count, DatatypeHandle origin_datatype,
                    void* result_addr, Count result_count, Datatype& result_datatype,
                    int target_rank, int64_t target_disp, Count target_count,
                    Datatype& target_datatype, Op& op, Window& win) {
  issue_accumulate(win, op, operand_unless_ignored(origin_addr, origin_count, origin_datatype, op),
                   {result_addr, result_count, result_datatype, "result_addr"},
                   {target_rank, target_disp, target_count, target_datatype});
}

void Rget_accumulate(const void* origin_addr, int64_t origin_count, DatatypeHandle origin_datatype,
                     void* result_addr, Count result_count, Datatype& result_datatype,
                     int target_rank, int64_t target_disp, Count target_count,
                     Datatype& target_datatype, Op& op, Window& win, RequestHandle& request) {
  const OwnData operand = operand_unless_ignored(origin_addr, origin_count, origin_datatype, op);
  const OwnData result(result_addr, result_count, result_datatype, "result_addr");
  const TargetData target{target_rank, target_disp, target_count, target_datatype};
  request = request_for(win, issue_accumulate(win, op, operand, result, target));
}

void Fetch_and_op(const void* origin_addr, void* result_addr, Datatype& datatype, int target_rank,
                  int64_t target_disp, Op& op, Window& win) {
  check_single_element(datatype);
  if (target_rank == MPI_PROC_NULL) return;
  const OwnData result(result_addr, 1, datatype, "result_addr");
  const OwnData operand =
      op.which() == Operator::no_op ? OwnData() : OwnData(origin_addr, 1, datatype, "origin_addr");
  if (operand.type && datatype.admits(op.which())) {
    Endpoint& endpoint = win.endpoint();
    const int64_t offset =
        plain_offset(endpoint, result_addr, result.buffer, target_rank, target_disp);
    if (std::byte* base = offset < 0 ? nullptr : endpoint.mapped_base(target_rank))
      return fetch_and_combine(op.kernel(datatype.primitive().element),
                               endpoint.guard_of(target_rank), base + offset, origin_addr,
                               result.buffer);
  }
  issue_accumulate(win, op, operand, result, {target_rank, target_disp, 1, datatype});
}

void Compare_and_swap(const void* origin_addr, const void* compare_addr, void* result_addr,
                      Datatype& datatype, int target_rank, int64_t target_disp, Window& win) {
  check_single_element(datatype);
  if (target_rank == MPI_PROC_NULL) return;
  Endpoint& endpoint = win.endpoint();
  endpoint.check_rank(target_rank, "target_rank");
  const size_t bytes = datatype.size();
  std::byte operand[2 * largest_element];
  datatype.buffer(origin_addr, 1, "origin_addr").pack(0, {operand, bytes});
  datatype.buffer(compare_addr, 1, "compare_addr").pack(0, {operand + bytes, bytes});
  const Buffer result = datatype.buffer(result_addr, 1, "result_addr");
  endpoint.epochs().admit(target_rank);
  const Place place = locate(endpoint, {target_rank, target_disp, 1, datatype}, bytes);
  if (active_checks) [[unlikely]]
    check::access(
        win,
        {{Action::compare_and_swap}, target_rank, place, datatype.buffer(origin_addr, 1), result},
        datatype.buffer(compare_addr, 1));
  endpoint.path().start({{Action::compare_and_swap},
                         target_rank,
                         place,
                         Buffer(operand, 2 * bytes),
                         result,
                         nullptr,
                         &datatype.layout()});
}

}  // namespace api
}  // namespace plumb::mpi
