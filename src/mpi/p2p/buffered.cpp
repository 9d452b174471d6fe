#include "src/mpi/p2p/buffered.hpp"

#include "src/mpi/p2p/api.hpp"
#include "src/mpi/p2p/requests.hpp"

namespace plumb::mpi {
namespace {

class FlushRequest final : public Request {
 public:
  explicit FlushRequest(Object* owner) : Request(owner, flushed_, false) {}
  void report(Status* status) override { set_status(status, MPI_ANY_SOURCE, MPI_ANY_TAG, 0); }

  void await_one() { ++awaited_; }
  void count_one() {
    if (--awaited_ == 0) flushed_.set(shard().messenger.scheduler());
  }

 private:
  Signal flushed_;
  size_t awaited_ = 0;
};

// A message on its way. It owns itself until it has left.
struct Copy final : ListNode<Copy>, Work {
  Copy(SendBuffer& owner, const Buffer& from) : buffer(owner), data(device().pool(), from.bytes()) {
    from.pack(0, {data.data(), data.size()});
    buffer->used += data.size();
  }
  ~Copy() { buffer->used -= data.size(); }
  void run() override {
    for (const Ref<FlushRequest>& flush : flushes) flush->count_one();
    delete this;
  }

  Ref<SendBuffer> buffer;
  Scratch data;
  Send send;
  std::vector<Ref<FlushRequest>> flushes;
};

struct BufferedSends final : ChapterOf<BufferedSends> {
  ~BufferedSends() override {
    while (Copy* copy = copies.pop_front()) delete copy;
  }

  Ref<SendBuffer> of_process = make_ref<SendBuffer>();
  List<Copy, Copy> copies;
};

SendBuffer& process_buffer() { return *BufferedSends::get().of_process; }

SendBuffer& own_buffer_of(Comm& comm) {
  if (!comm.own_buffer) comm.own_buffer = make_ref<SendBuffer>();
  return *comm.own_buffer;
}

SendBuffer& buffer_serving(const Comm& comm) {
  for (SendBuffer* buffer : {comm.own_buffer.get(), comm.session_buffer.get()})
    if (buffer && buffer->is_attached) return *buffer;
  return process_buffer();
}

}  // namespace

std::unique_ptr<Chapter> open_buffered_sends() { return std::make_unique<BufferedSends>(); }

void attach_buffer(const Front& front, SendBuffer& buffer, void* address, int64_t bytes) {
  const bool is_automatic = address && Front::is(address, front.buffer_automatic);
  if (is_automatic) bytes = 0;
  if (bytes < 0) raise(MPI_ERR_ARG, "size is {}, which is negative", bytes);
  if (!address && bytes > 0) raise(MPI_ERR_BUFFER, "buffer is a null pointer");
  if (buffer.is_attached) raise(MPI_ERR_BUFFER, "a buffer is attached already");
  buffer.is_attached = true;
  buffer.is_automatic = is_automatic;
  buffer.address = address;
  buffer.bytes = bytes;
}

void detach_buffer(SendBuffer& buffer, void* address, int64_t& bytes) {
  if (!address) raise(MPI_ERR_ARG, "buffer_addr is a null pointer");
  if (!buffer.is_attached) raise(MPI_ERR_BUFFER, "no buffer is attached");
  const Ref<SendBuffer> kept(buffer);
  flush_buffer(buffer);
  buffer.is_attached = false;
  *static_cast<void**>(address) = buffer.address;
  bytes = static_cast<int64_t>(buffer.bytes);
}

Ref<Request> start_flush(const SendBuffer& buffer, Object* owner) {
  const auto flush = make_ref<FlushRequest>(owner);
  flush->await_one();
  const List<Copy, Copy>& copies = BufferedSends::get().copies;
  for (Copy* copy = copies.first(); copy; copy = copies.after(*copy)) {
    if (copy->buffer.get() != &buffer) continue;
    copy->flushes.push_back(flush);
    flush->await_one();
  }
  flush->count_one();
  return flush;
}

void flush_buffer(const SendBuffer& buffer) {
  const Ref<Request> flush = start_flush(buffer, nullptr);
  device().progress().wait(flush->done());
}

void send_buffered(const Address& address, const Buffer& data) {
  const WholeLock whole(library().lock);
  const Ref<SendBuffer> buffer = buffer_serving(address.comm);
  const auto fits = [&] {
    return buffer->is_automatic || buffer->used + data.bytes() <= buffer->bytes;
  };
  while (!fits() && device().progress().advance()) {
  }
  if (!buffer->is_attached)
    raise(MPI_ERR_BUFFER, "no buffer is attached; call MPI_Buffer_attach first");
  if (!fits())
    raise(MPI_ERR_BUFFER, "the message has {} bytes, but the attached buffer has {} free",
          data.bytes(), buffer->bytes - buffer->used);
  Messenger& messenger = address.messenger();
  if (messenger.try_send(address.process(), address.envelope(), data)) return;
  auto copy = std::make_unique<Copy>(*buffer, data);
  messenger.start(copy->send, address.process(), address.envelope(),
                  {copy->data.data(), copy->data.size()});
  if (copy->send.done.is_set()) return;
  copy->send.done.then(*copy);
  BufferedSends::get().copies.push_back(*copy.release());
  address.shard().progress.leave_work(data.bytes());
}

namespace api {

void Buffer_attach(const Front& front, void* buffer, int64_t size) {
  attach_buffer(front, process_buffer(), buffer, size);
}

void Buffer_detach(void* buffer_addr, int64_t& size) {
  detach_buffer(process_buffer(), buffer_addr, size);
}

void Buffer_flush() { flush_buffer(process_buffer()); }

void Buffer_iflush(RequestHandle& request) {
  request = publish(start_flush(process_buffer(), nullptr));
}

void Comm_attach_buffer(const Front& front, Comm& comm, void* buffer, int64_t size) {
  attach_buffer(front, own_buffer_of(comm), buffer, size);
}

void Comm_detach_buffer(Comm& comm, void* buffer_addr, int64_t& size) {
  detach_buffer(own_buffer_of(comm), buffer_addr, size);
}

void Comm_flush_buffer(Comm& comm) { flush_buffer(own_buffer_of(comm)); }

void Comm_iflush_buffer(Comm& comm, RequestHandle& request) {
  request = publish(start_flush(own_buffer_of(comm), &comm));
}

}  // namespace api
}  // namespace plumb::mpi
