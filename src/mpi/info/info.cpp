#include "src/mpi/info/info.hpp"

#include "device/core/text.hpp"
#include "src/mpi/info/api.hpp"

namespace plumb::mpi {
namespace {

// The header's limits count the terminator.
std::string_view checked_text(const char* text, size_t limit, int code, const char* argument) {
  if (!text) raise(code, "{} is a null pointer", argument);
  const std::string_view view = text;
  if (view.size() >= limit)
    raise(code, "{} has {} characters, but at most {} fit", argument, view.size(), limit - 1);
  return view;
}

std::string_view checked_key(const char* key) {
  if (key && !*key) raise(MPI_ERR_INFO_KEY, "key is empty");
  return checked_text(key, MPI_MAX_INFO_KEY, MPI_ERR_INFO_KEY, "key");
}

}  // namespace

std::optional<std::string_view> Info::get(std::string_view key) const {
  for (const auto& entry : entries_)
    if (entry.first == key) return entry.second;
  return std::nullopt;
}

void Info::set(std::string_view key, std::string_view value) {
  for (auto& entry : entries_) {
    if (entry.first != key) continue;
    entry.second = value;
    return;
  }
  entries_.emplace_back(key, value);
}

bool Info::erase(std::string_view key) {
  return std::erase_if(entries_, [&](const auto& entry) { return entry.first == key; }) != 0;
}

Ref<Info> Info::clone() const {
  Ref<Info> copy = make_ref<Info>();
  copy->entries_ = entries_;
  return copy;
}

namespace api {

void Info_create(MPI_Info& info) { info = publish(make_ref<Info>()); }

void Info_dup(Info& info, MPI_Info& newinfo) { newinfo = publish(info.clone()); }

void Info_free(MPI_Info& info) {
  if (info == MPI_INFO_ENV) raise(MPI_ERR_INFO, "info is MPI_INFO_ENV, which cannot be freed");
  retire<Info>(info, "info");
}

void Info_set(Info& info, const char* key, const char* value) {
  const std::string_view name = checked_key(key);
  info.set(name, checked_text(value, MPI_MAX_INFO_VAL, MPI_ERR_INFO_VALUE, "value"));
}

void Info_delete(Info& info, const char* key) {
  if (!info.erase(checked_key(key)))
    raise(MPI_ERR_INFO_NOKEY, "info has no key \"{}\"", printable(key));
}

void Info_get(Info& info, const char* key, int valuelen, char& value, int& flag) {
  if (valuelen < 0) raise(MPI_ERR_ARG, "valuelen is {}, which is negative", valuelen);
  const std::optional<std::string_view> found = info.get(checked_key(key));
  flag = found ? 1 : 0;
  if (found) copy_text(*found, &value, valuelen);
}

void Info_get_string(Info& info, const char* key, int& buflen, char* value, int& flag) {
  if (buflen < 0) raise(MPI_ERR_ARG, "buflen is {}, which is negative", buflen);
  if (buflen > 0 && !value) raise(MPI_ERR_ARG, "value is a null pointer");
  const std::optional<std::string_view> found = info.get(checked_key(key));
  flag = found ? 1 : 0;
  if (!found) return;
  if (buflen > 0) copy_text(*found, value, buflen - 1);
  buflen = static_cast<int>(found->size()) + 1;
}

void Info_get_valuelen(Info& info, const char* key, int& valuelen, int& flag) {
  const std::optional<std::string_view> found = info.get(checked_key(key));
  flag = found ? 1 : 0;
  if (found) valuelen = static_cast<int>(found->size());
}

void Info_get_nkeys(Info& info, int& nkeys) { nkeys = static_cast<int>(info.entries().size()); }

void Info_get_nthkey(Info& info, int n, char& key) {
  if (n < 0 || n >= std::ssize(info.entries()))
    raise(n < 0 ? MPI_ERR_ARG : MPI_ERR_INFO_KEY, "n is {}, but info has {} keys", n,
          info.entries().size());
  copy_text(info.entries()[n].first, &key, MPI_MAX_INFO_KEY - 1);
}

}  // namespace api
}  // namespace plumb::mpi
