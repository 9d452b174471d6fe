// Each of the sender's partitions is a message of its own, on a context issued for the pair. One
// message on the communicator's control channel, matched in the order of the init calls, tells the
// receiver that context and how the sender has cut the data.
#include <algorithm>

#include "src/mpi/check/checks.hpp"
#include "src/mpi/comm/party.hpp"
#include "src/mpi/p2p/api.hpp"
#include "src/mpi/p2p/requests.hpp"

namespace plumb::mpi {
namespace {

struct Partitioning {
  ContextId context;
  uint64_t partitions = 0;
  uint64_t bytes_each = 0;
};

// One end of the set-up message. It is detached as soon as it has started, and so keeps its place
// in the order of matching even if the partitioned request is freed first.
template <class End>
struct SetUp final : Request {
  SetUp() : Request(nullptr, end.done, false) {}
  void report(Status* /*status*/) override {}

  Partitioning partitioning;
  End end;
};

class PartitionedRequest : public TaskRequest {
 public:
  void check_partition(int partition) const {
    if (partition < 0 || partition >= partitions_)
      raise(MPI_ERR_ARG, "partition is {}, but the request has {}", partition, partitions_);
  }
  void report(Status* into) override {
    for (const Ref<BufferHold>& hold : std::exchange(holds_, {})) hold->conclude();
    TaskRequest::report(into);
  }
  void release() override { holds_.clear(); }

 protected:
  PartitionedRequest(Comm& comm, const Address& address, const void* buf, int partitions,
                     Count count, Datatype& type)
      : TaskRequest(&comm, true), address_(address), type_(type), partitions_(partitions) {
    int64_t total = 0;
    if (partitions < 0) raise(MPI_ERR_ARG, "partitions is {}, which is negative", partitions);
    if (__builtin_mul_overflow(int64_t{count}, partitions, &total))
      raise(MPI_ERR_COUNT, "partitions times count overflows");
    buffer_ = type.buffer(buf, total);
    bytes_each_ = count * type.size();
  }
  static Envelope for_set_up(Envelope envelope) {
    envelope.context = envelope.context.on(Channel::control);
    return envelope;
  }

  void hold(const Buffer& part, bool is_written) {
    if (!active_checks || address_.is_null()) return;
    const Partitions told{party_of(address_.comm), address_.process(), part, is_written, site_};
    if (Ref<BufferHold> held = active_checks->hold(told)) holds_.push_back(held);
  }

  Site site_ = active_checks ? active_checks->site() : 0;
  std::vector<Ref<BufferHold>> holds_;
  Address address_;
  Ref<Datatype> type_;
  int partitions_;
  Buffer buffer_;
  size_t bytes_each_;
};

class PartitionedSend final : public PartitionedRequest {
 public:
  PartitionedSend(Comm& comm, const Address& address, const void* buf, int partitions, Count count,
                  Datatype& type)
      : PartitionedRequest(comm, address, buf, partitions, count, type),
        sends_(partitions),
        ready_(partitions) {
    if (address.is_null()) return;
    set_up_->partitioning = {device().issuer().issue(1).on(Channel::control),
                             static_cast<uint64_t>(partitions), bytes_each_};
    device().messenger().start(set_up_->end, address.process(), for_set_up(address.envelope()),
                               Buffer::of(set_up_->partitioning));
    set_up_->detach();
  }
  ~PartitionedSend() override { TaskRequest::abandon(); }

  void mark_ready(int partition) {
    check_partition(partition);
    if (!is_active()) raise(MPI_ERR_REQUEST, "request has not been started");
    if (ready_[partition]) raise(MPI_ERR_ARG, "partition {} is ready already", partition);
    ready_[partition] = true;
    hold(buffer_.slice(partition * bytes_each_, bytes_each_), false);
    if (address_.is_null())
      sends_[partition].done.set(device().scheduler());
    else
      device().messenger().start(sends_[partition], address_.process(),
                                 {set_up_->partitioning.context, 0, partition},
                                 buffer_.slice(partition * bytes_each_, bytes_each_));
    device().progress().wake_threads();
    device().progress().leave_work(bytes_each_);
  }

 private:
  void restart() override {
    ready_.assign(ready_.size(), false);
    for (Send& send : sends_) send.done.clear();
    launch(await_sends());
  }
  Task await_sends() {
    if (!address_.is_null()) co_await set_up_->end.done;
    for (Send& send : sends_) co_await send.done;
  }

  Ref<SetUp<Send>> set_up_ = make_ref<SetUp<Send>>();
  std::vector<Send> sends_;
  std::vector<bool> ready_;
};

class PartitionedReceive final : public PartitionedRequest {
 public:
  PartitionedReceive(Comm& comm, const Address& address, void* buf, int partitions, Count count,
                     Datatype& type)
      : PartitionedRequest(comm, address, buf, partitions, count, type) {
    if (address.is_null()) return;
    device().messenger().start(set_up_->end, for_set_up(address.pattern()),
                               Buffer::of(set_up_->partitioning));
    set_up_->detach();
  }
  ~PartitionedReceive() override { TaskRequest::abandon(); }

  bool has_arrived(int partition) const {
    if (!is_active() || is_done()) return true;
    const Partitioning& sent = set_up_->partitioning;
    if (receives_.empty() || sent.bytes_each == 0) return false;
    const size_t end = (partition + 1) * bytes_each_;
    for (size_t part = partition * bytes_each_ / sent.bytes_each;
         part < receives_.size() && part * sent.bytes_each < end; ++part)
      if (!receives_[part].done.is_set()) return false;
    return true;
  }

 private:
  void restart() override {
    holds_.clear();
    hold(buffer_, true);
    launch(receive_all());
  }
  Task receive_all() {
    report_null_peer(&status);
    if (address_.is_null()) co_return;
    co_await set_up_->end.done;
    const Partitioning& sent = set_up_->partitioning;
    if (receives_.empty()) receives_ = std::vector<Receive>(sent.partitions);
    for (size_t part = 0; part < receives_.size(); ++part) {
      const size_t offset = std::min(part * sent.bytes_each, buffer_.bytes());
      const size_t bytes = std::min(sent.bytes_each, buffer_.bytes() - offset);
      device().messenger().start(receives_[part], {sent.context, 0, static_cast<int>(part)},
                                 buffer_.slice(offset, bytes));
    }
    for (Receive& receive : receives_) co_await receive.done;
    report_arrival({address_.rank, address_.tag, receives_.size() * sent.bytes_each},
                   buffer_.bytes(), &status);
  }

  Ref<SetUp<Receive>> set_up_ = make_ref<SetUp<Receive>>();
  std::vector<Receive> receives_;
};

template <class End>
End& partitioned(Request& request, const char* what) {
  auto* end = dynamic_cast<End*>(&request);
  if (!end) raise(MPI_ERR_REQUEST, "request is not a partitioned {}", what);
  return *end;
}

}  // namespace

void api::Psend_init(const void* buf, int partitions, Count count, Datatype& datatype, int dest,
                     int tag, Comm& comm, Info*, RequestHandle& request) {
  request = publish<Request>(*make_ref<PartitionedSend>(comm, Address::to(comm, dest, tag), buf,
                                                        partitions, count, datatype));
}

void api::Precv_init(void* buf, int partitions, Count count, Datatype& datatype, int source,
                     int tag, Comm& comm, Info*, RequestHandle& request) {
  if (source == MPI_ANY_SOURCE) reject_rank(comm, source, "source");
  if (tag == MPI_ANY_TAG) reject_tag(tag, "tag");
  request = publish<Request>(*make_ref<PartitionedReceive>(comm, Address::from(comm, source, tag),
                                                           buf, partitions, count, datatype));
}

void api::Pready(int partition, Request& request) {
  partitioned<PartitionedSend>(request, "send").mark_ready(partition);
}

void api::Pready_range(int partition_low, int partition_high, Request& request) {
  for (int partition = partition_low; partition <= partition_high; ++partition)
    Pready(partition, request);
}

void api::Pready_list(Count length, const int* partitions, Request& request) {
  if (length > 0 && !partitions) raise(MPI_ERR_ARG, "array_of_partitions is a null pointer");
  for (int64_t index = 0; index < length; ++index) Pready(partitions[index], request);
}

void api::Parrived(Request* request, int partition, int& flag) {
  flag = 1;
  if (!request) return;
  const auto& receive = partitioned<PartitionedReceive>(*request, "receive");
  receive.check_partition(partition);
  if (!receive.has_arrived(partition)) device().progress().advance_politely();
  flag = receive.has_arrived(partition);
}

}  // namespace plumb::mpi
