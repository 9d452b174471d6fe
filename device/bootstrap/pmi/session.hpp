#pragma once

#include "device/bootstrap/bootstrap.hpp"
#include "device/bootstrap/pmi/channel.hpp"

namespace plumb::pmi {

// A rank's requests to its launcher, in either version of PMI.
class Session {
 public:
  Session(int descriptor, int version, int rank);

  Channel& channel() { return channel_; }
  // Each is negative if the launcher does not know.
  int64_t application() const { return application_; }
  int64_t universe_size();
  // See node_map.hpp. Empty if the launcher does not tell.
  std::string node_map();

  // Keys and values are words. What is put can be got after the next barrier.
  size_t longest_value() const { return longest_value_; }
  void put(const std::string& key, const std::string& value);
  std::optional<std::string> get(const std::string& key);
  void barrier();

  bool publish_name(const std::string& service, const std::string& port);
  void unpublish_name(const std::string& service);
  std::optional<std::string> lookup_name(const std::string& service);
  // Only in version 1. The commands' variables are ignored. The new job can get `key` at once.
  void spawn(const std::vector<SpawnCommand>& commands, std::string_view key,
             std::string_view value);

  void abort(int status) const noexcept;
  void finalize();

 private:
  // A request in each version, and the cmd of its reply in version 1.
  struct Verb {
    const char* first;
    const char* first_reply;
    const char* second;
  };
  using Fields = decltype(Message::fields);
  bool is_first() const { return channel_.version() == 1; }
  Message ask(const Verb& verb, Fields fields = {}, int patience_seconds = 0);
  // Throws Fault::unavailable for a refusal.
  Message demand(const Verb& verb, Fields fields = {});
  std::optional<std::string> job_attribute(const char* name);

  Channel channel_;
  std::string job_name_;
  int64_t application_ = -1;
  size_t longest_value_ = 1000;
};

}  // namespace plumb::pmi
