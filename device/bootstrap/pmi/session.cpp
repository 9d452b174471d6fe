#include "device/bootstrap/pmi/session.hpp"

#include <algorithm>
#include <cstdio>

#include "device/core/error.hpp"

namespace plumb::pmi {

Session::Session(int descriptor, int version, int rank) : channel_(descriptor, version) {
  if (is_first()) {
    const Message limits = demand({"get_maxes", "maxes", nullptr});
    if (limits.find("vallen_max"))
      longest_value_ = std::clamp<int64_t>(limits.number("vallen_max"), 32, 1024) - 1;
    if (const Message reply = ask({"get_appnum", "appnum", nullptr}); !reply.is_refusal())
      application_ = reply.number("appnum");
    job_name_ = demand({"get_my_kvsname", "my_kvsname", nullptr}).text("kvsname");
    return;
  }
  Fields greeting{{"pmirank", std::to_string(rank)}, {"threaded", "FALSE"}};
  if (const char* job = std::getenv("PMI_JOBID"))
    greeting.emplace(greeting.begin(), "pmijobid", job);
  application_ = demand({nullptr, nullptr, "fullinit"}, std::move(greeting)).number("appnum");
  job_name_ = demand({nullptr, nullptr, "job-getid"}).text("jobid");
}

Message Session::ask(const Verb& verb, Fields fields, int patience_seconds) {
  fields.emplace(fields.begin(), "cmd", is_first() ? verb.first : verb.second);
  return channel_.ask(encode({std::move(fields)}, channel_.version()),
                      is_first() ? verb.first_reply : fmt::format("{}-response", verb.second),
                      patience_seconds);
}

Message Session::demand(const Verb& verb, Fields fields) {
  Message reply = ask(verb, std::move(fields));
  if (reply.is_refusal())
    fail(Fault::unavailable, "the launcher refuses PMI's {}: it says {}",
         is_first() ? verb.first : verb.second, excerpt(encode(reply, 1)));
  return reply;
}

std::optional<std::string> Session::job_attribute(const char* name) {
  const Message reply = ask({nullptr, nullptr, "info-getjobattr"}, {{"key", name}});
  if (reply.is_refusal()) return std::nullopt;
  return std::string(reply.text("value"));
}

int64_t Session::universe_size() {
  if (!is_first()) return std::atoi(job_attribute("universeSize").value_or("-1").c_str());
  const Message reply = ask({"get_universe_size", "universe_size", nullptr});
  return reply.is_refusal() ? -1 : reply.number("size");
}

std::string Session::node_map() {
  constexpr const char* name = "PMI_process_mapping";
  return (is_first() ? get(name) : job_attribute(name)).value_or("");
}

void Session::put(const std::string& key, const std::string& value) {
  Fields fields{{"key", key}, {"value", value}};
  if (is_first()) fields.emplace(fields.begin(), "kvsname", job_name_);
  demand({"put", "put_result", "kvs-put"}, std::move(fields));
}

std::optional<std::string> Session::get(const std::string& key) {
  // The network's thread asks for a silent peer's host, while the rank may wait for that peer in a
  // barrier.
  constexpr int patience_seconds = 5;
  const Message reply =
      ask({"get", "get_result", "kvs-get"},
          is_first() ? Fields{{"kvsname", job_name_}, {"key", key}}
                     : Fields{{"jobid", job_name_}, {"srcid", "-1"}, {"key", key}},
          patience_seconds);
  if (reply.is_refusal()) return std::nullopt;
  return std::string(reply.text("value"));
}

void Session::barrier() { demand({"barrier_in", "barrier_out", "kvs-fence"}); }

bool Session::publish_name(const std::string& service, const std::string& port) {
  return !ask({"publish_name", "publish_result", "name-publish"},
              is_first() ? Fields{{"service", service}, {"port", port}}
                         : Fields{{"name", service}, {"port", port}, {"infokeycount", "0"}})
              .is_refusal();
}

void Session::unpublish_name(const std::string& service) {
  demand(
      {"unpublish_name", "unpublish_result", "name-unpublish"},
      is_first() ? Fields{{"service", service}} : Fields{{"name", service}, {"infokeycount", "0"}});
}

std::optional<std::string> Session::lookup_name(const std::string& service) {
  const Message reply = ask(
      {"lookup_name", "lookup_result", "name-lookup"},
      is_first() ? Fields{{"service", service}} : Fields{{"name", service}, {"infokeycount", "0"}});
  if (reply.is_refusal()) return std::nullopt;
  return std::string(reply.text(reply.find("value") ? "value" : "port"));
}

// The one request of version 1 that has a line for each field.
void Session::spawn(const std::vector<SpawnCommand>& commands, std::string_view key,
                    std::string_view value) {
  std::string request;
  const auto add = [&](std::string_view name, const auto& field) {
    const std::string line = fmt::format("{}={}", name, field);
    if (line.find('\n') != std::string::npos)
      fail(Fault::invalid_argument, "PMI cannot pass on {}, which has a line break", excerpt(line));
    request += line + '\n';
  };
  for (size_t index = 0; index < commands.size(); ++index) {
    const SpawnCommand& command = commands[index];
    add("mcmd", "spawn");
    add("nprocs", command.processes);
    add("execname", command.arguments[0]);
    add("totspawns", commands.size());
    add("spawnssofar", index + 1);
    for (size_t word = 1; word < command.arguments.size(); ++word)
      add(fmt::format("arg{}", word), command.arguments[word]);
    add("argcnt", command.arguments.size() - 1);
    add("preput_num", 1);
    add("preput_key_0", key);
    add("preput_val_0", value);
    add("info_num", 1);
    add("info_key_0", "wdir");
    add("info_val_0", command.directory);
    request += "endcmd\n";
  }
  if (const Message reply = channel_.ask(request, "spawn_result"); reply.is_refusal())
    fail(Fault::unavailable, "the launcher cannot start processes: it says {}",
         excerpt(encode(reply, 1)));
}

// It may be called from a signal handler, so it allocates nothing.
void Session::abort(int status) const noexcept {
  char line[40];
  const int length = std::snprintf(line, sizeof line, "cmd=abort exitcode=%d\n", status);
  channel_.tell(is_first() ? std::string_view(line, length)
                           : "35    cmd=abort;isworld=TRUE;msg=aborted;");
}

void Session::finalize() {
  channel_.stop_watching();
  demand({"finalize", "finalize_ack", "finalize"});
  channel_.hang_up();
}

}  // namespace plumb::pmi
