#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The messages of the Process Management Interface, as they pass between a rank and its launcher.
//
//   version 1    cmd=get_result rc=0 value=abc\n
//   version 2    36    cmd=kvs-get-response;rc=0;value=abc;     where ";;" is a semicolon
namespace plumb::pmi {

inline constexpr size_t longest_message = 1 << 18;

struct Message {
  // Names and values. The first of a request is "cmd".
  std::vector<std::pair<std::string, std::string>> fields;

  std::optional<std::string_view> find(std::string_view name) const;
  // Each throws Fault::protocol unless the field is there, and is of that kind.
  std::string_view text(std::string_view name) const;
  int64_t number(std::string_view name) const;
  // Launchers say no in three ways.
  bool is_refusal() const;
};

std::string encode(const Message& message, int version);
// Takes the first message off `bytes`; nothing if the rest of it has yet to come. Throws
// Fault::protocol if they do not start with a message.
std::optional<Message> take_message(std::string& bytes, int version);

// A value may hold neither blanks nor most other bytes, so Plumb's go as hexadecimal digits.
std::string to_digits(std::string_view bytes);
// Throws Fault::protocol.
std::string from_digits(std::string_view digits);

// The start of what a launcher sent, for an error.
std::string excerpt(std::string_view bytes);

}  // namespace plumb::pmi
