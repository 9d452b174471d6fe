#pragma once

#include <functional>
#include <list>

#include "device/geometry/device.hpp"

namespace plumb::audit {

// Notes between ranks while the job runs, on its control channel. Nothing here waits.
class Mailbox final : Work {
 public:
  enum Topic { warnings = 0x41756400, waits, waits_taken, quiet, checks, profile };
  static constexpr size_t longest_note = size_t{1} << 20;
  using Reader = std::function<void(int from, std::string_view note)>;

  Mailbox(Device& device, Topic topic) : device_(device), topic_(topic) {}

  // From now on the progress engine gives `reader` each note that is not too long.
  void listen(Reader reader);
  // Gives it those that have arrived now, ahead of the progress engine.
  void read_arrived();
  void send(int rank, std::string note);

 private:
  struct Letter {
    std::string note;
    Send send;
  };
  void expect();
  void run() override;
  Envelope envelope(int source) const;

  Device& device_;
  Topic topic_;
  Reader reader_;
  std::unique_ptr<char[]> inbox_;
  Receive receive_;
  std::list<Letter> outbox_;
  size_t next_sweep_ = 1;
};

}  // namespace plumb::audit
