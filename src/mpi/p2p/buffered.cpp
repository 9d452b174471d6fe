#include "src/mpi/p2p/api.hpp"
#include "src/mpi/p2p/requests.hpp"
#include "src/mpi/runtime/extension.hpp"

namespace plumb::mpi {
namespace {

// The attached buffer serves as an allowance only: copies come from the pool, so that messages
// which fit by the standard's arithmetic never fail for fragmentation.
class AttachedBuffer final : Extension {
 public:
  void attach(void* address, size_t bytes) {
    if (attached_) raise(MPI_ERR_BUFFER, "a buffer is attached already");
    attached_ = true;
    address_ = address;
    bytes_ = bytes;
  }

  void detach(void*& address, int& bytes) {
    if (!attached_) raise(MPI_ERR_BUFFER, "no buffer is attached");
    device().progress().wait_until([this] { return copies_.empty(); });
    attached_ = false;
    address = address_;
    bytes = static_cast<int>(std::exchange(bytes_, 0));
  }

  void send(const Address& address, const Buffer& data) {
    while (used_ + data.bytes() > bytes_ && device().progress().advance()) {
    }
    if (!attached_) raise(MPI_ERR_BUFFER, "no buffer is attached; call MPI_Buffer_attach first");
    if (used_ + data.bytes() > bytes_)
      raise(MPI_ERR_BUFFER, "the message has {} bytes, but the attached buffer has {} free",
            data.bytes(), bytes_ - used_);
    Messenger& messenger = address.messenger();
    if (messenger.try_send(address.process(), address.envelope(), data)) return;

    auto copy = std::make_unique<Copy>(*this, data);
    messenger.start(copy->send, address.process(), address.envelope(),
                    {copy->data.data(), copy->data.size()});
    if (copy->send.done.is_set()) return;
    copy->send.done.then(*copy);
    copies_.push_back(*copy.release());
    address.shard().progress.leave_work(data.bytes());
  }

 private:
  struct Copy final : ListNode<Copy>, Work {
    Copy(AttachedBuffer& owner, const Buffer& from)
        : buffer(owner), data(device().pool(), from.bytes()) {
      from.pack(0, {data.data(), data.size()});
      buffer.used_ += data.size();
    }
    ~Copy() { buffer.used_ -= data.size(); }
    void run() override { delete this; }

    AttachedBuffer& buffer;
    Scratch data;
    Send send;
  };

  void stop() override {
    while (Copy* copy = copies_.pop_front()) delete copy;
    attached_ = false;
    bytes_ = 0;
  }

  bool attached_ = false;
  void* address_ = nullptr;
  size_t bytes_ = 0;
  size_t used_ = 0;
  List<Copy, Copy> copies_;
};

AttachedBuffer attached_buffer;

}  // namespace

void send_buffered(const Address& address, const Buffer& data) {
  const WholeLock whole(library().lock);
  attached_buffer.send(address, data);
}

void api::Buffer_attach(void* buffer, int size) {
  if (size < 0) raise(MPI_ERR_ARG, "size is {}, which is negative", size);
  if (!buffer && size > 0) raise(MPI_ERR_BUFFER, "buffer is a null pointer");
  attached_buffer.attach(buffer, size);
}

void api::Buffer_detach(void* buffer_addr, int& size) {
  if (!buffer_addr) raise(MPI_ERR_ARG, "buffer_addr is a null pointer");
  attached_buffer.detach(*static_cast<void**>(buffer_addr), size);
}

}  // namespace plumb::mpi
