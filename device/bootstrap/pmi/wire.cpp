#include "device/bootstrap/pmi/wire.hpp"

#include <charconv>

#include "device/core/error.hpp"
#include "device/core/text.hpp"

namespace plumb::pmi {
namespace {

constexpr size_t length_field = 6;

[[noreturn]] void reject(std::string_view bytes, std::string_view flaw) {
  fail(Fault::protocol, "the launcher's PMI reply {} is malformed: {}", excerpt(bytes), flaw);
}

template <class Number>
bool read_all(std::string_view text, Number& number, int base = 10) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
  return error == std::errc() && end == text.data() + text.size();
}

Message parse_line(std::string_view line) {
  Message message;
  for (size_t start = 0, end = 0; (start = line.find_first_not_of(" \t\r", end)) != line.npos;) {
    end = line.find_first_of(" \t\r", start);
    const std::string_view word = line.substr(start, end - start);
    if (const size_t equals = word.find('='); equals != word.npos)
      message.fields.emplace_back(word.substr(0, equals), word.substr(equals + 1));
    else if (!message.fields.empty())
      message.fields.back().second.append(" ").append(word);  // an explanation may have blanks
    else
      reject(line, "it does not start with NAME=VALUE");
  }
  return message;
}

Message parse_list(std::string_view list) {
  Message message;
  for (size_t at = 0; at < list.size(); ++at) {
    const size_t equals = list.find_first_of("=;", at);
    if (equals == list.npos || list[equals] != '=') reject(list, "a field has no '='");
    std::string& value = message.fields.emplace_back(list.substr(at, equals - at), "").second;
    for (at = equals + 1; at < list.size(); ++at) {
      if (list[at] == ';' && !list.substr(at).starts_with(";;")) break;
      value += list[at];
      if (list[at] == ';') ++at;
    }
    if (at == list.size()) reject(list, "its last field has no ';'");
  }
  return message;
}

// The length is padded with blanks, on either side.
size_t stated_length(std::string_view bytes) {
  std::string_view field = bytes.substr(0, length_field);
  while (field.starts_with(' ')) field.remove_prefix(1);
  while (field.ends_with(' ')) field.remove_suffix(1);
  size_t length = 0;
  if (!read_all(field, length)) reject(bytes, "it does not start with its length");
  return length;
}

}  // namespace

std::optional<std::string_view> Message::find(std::string_view name) const {
  for (const auto& [key, value] : fields)
    if (key == name) return value;
  return std::nullopt;
}

std::string_view Message::text(std::string_view name) const {
  const std::optional<std::string_view> value = find(name);
  if (!value) reject(encode(*this, 1), fmt::format("it has no {}", name));
  return *value;
}

int64_t Message::number(std::string_view name) const {
  int64_t value = 0;
  if (!read_all(text(name), value))
    reject(encode(*this, 1), fmt::format("its {} is not a number", name));
  return value;
}

bool Message::is_refusal() const {
  return (find("rc") && number("rc") != 0) || find("info") == "fail" || find("found") == "FALSE";
}

std::string encode(const Message& message, int version) {
  std::string text;
  for (const auto& [name, value] : message.fields) {
    if (version == 1 && !text.empty()) text += ' ';
    text += name + '=';
    for (const char letter : value) text.append(version == 2 && letter == ';' ? 2 : 1, letter);
    if (version == 2) text += ';';
  }
  return version == 1 ? text + '\n' : fmt::format("{:<{}}{}", text.size(), length_field, text);
}

std::optional<Message> take_message(std::string& bytes, int version) {
  if (version == 2 && bytes.size() < length_field) return std::nullopt;
  const size_t end = version == 2 ? length_field + stated_length(bytes)
                                  : std::min(bytes.find('\n'), bytes.size()) + 1;
  if (end > longest_message) reject(bytes, "it is too long");
  if (end > bytes.size()) return std::nullopt;
  const std::string_view whole(bytes.data(), end);
  Message message =
      version == 2 ? parse_list(whole.substr(length_field)) : parse_line(whole.substr(0, end - 1));
  if (!message.find("cmd")) reject(whole, "it has no cmd");
  bytes.erase(0, end);
  return message;
}

std::string to_digits(std::string_view bytes) {
  return hexadecimal(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
}

std::string from_digits(std::string_view digits) {
  std::string bytes;
  for (size_t at = 0; at < digits.size(); at += 2) {
    uint8_t byte = 0;
    if (at + 1 == digits.size() || !read_all(digits.substr(at, 2), byte, 16))
      reject(digits, "it is not what a rank of Plumb's stores");
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

std::string excerpt(std::string_view bytes) {
  constexpr size_t longest = 120;
  if (bytes.ends_with('\n')) bytes.remove_suffix(1);
  return fmt::format("'{}{}'", printable(bytes.substr(0, longest)),
                     bytes.size() > longest ? "..." : "");
}

}  // namespace plumb::pmi
