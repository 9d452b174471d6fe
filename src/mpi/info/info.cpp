#include "src/mpi/info/info.hpp"

#include <algorithm>
#include <cstdlib>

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

std::string_view checked_key(const Front& front, const char* key) {
  if (key && !*key) raise(MPI_ERR_INFO_KEY, "key is empty");
  return checked_text(key, front.max_info_key, MPI_ERR_INFO_KEY, "key");
}

}  // namespace

std::optional<std::string_view> Info::get(std::string_view key) const {
  const auto found = by_key_.find(key);
  if (found == by_key_.end()) return std::nullopt;
  return found->second->second;
}

void Info::set(std::string_view key, std::string_view value) {
  if (const auto found = by_key_.find(key); found != by_key_.end()) {
    found->second->second = value;
    return;
  }
  // The entry joins the list last, when nothing can fail.
  Entries added;
  added.emplace_back(key, value);
  by_key_.emplace(added.front().first, added.begin());
  if (cursor_ == entries_.end()) cursor_ = added.begin();
  entries_.splice(entries_.end(), added);
}

bool Info::erase(std::string_view key) {
  const auto found = by_key_.extract(key);
  if (!found) return false;
  const bool is_at_cursor = found.mapped() == cursor_;
  cursor_ = entries_.erase(found.mapped());
  if (!is_at_cursor) {
    cursor_ = entries_.begin();
    cursor_number_ = 0;
  }
  return true;
}

std::string_view Info::nth_key(int64_t n) {
  const int64_t from_cursor = n - cursor_number_;
  const int64_t from_end = n - std::ssize(entries_);
  if (std::abs(from_cursor) <= std::min(n, -from_end))
    std::advance(cursor_, from_cursor);
  else
    cursor_ = n < -from_end ? std::next(entries_.begin(), n) : std::next(entries_.end(), from_end);
  cursor_number_ = n;
  return cursor_->first;
}

Ref<Info> Info::clone() const {
  Ref<Info> copy = make_ref<Info>();
  for (const auto& [key, value] : entries_) copy->set(key, value);
  return copy;
}

namespace api {

void Info_create(InfoHandle& info) { info = publish(make_ref<Info>()); }

void Info_dup(Info& info, InfoHandle& newinfo) { newinfo = publish(info.clone()); }

void Info_free(InfoHandle& info) {
  if (info == MPI_INFO_ENV) raise(MPI_ERR_INFO, "info is MPI_INFO_ENV, which cannot be freed");
  retire<Info>(info, "info");
}

void Info_set(const Front& front, Info& info, const char* key, const char* value) {
  const std::string_view name = checked_key(front, key);
  info.set(name, checked_text(value, front.max_info_val, MPI_ERR_INFO_VALUE, "value"));
}

void Info_delete(const Front& front, Info& info, const char* key) {
  if (!info.erase(checked_key(front, key)))
    raise(MPI_ERR_INFO_NOKEY, "info has no key \"{}\"", printable(key));
}

void Info_get(const Front& front, Info& info, const char* key, int valuelen, char& value,
              int& flag) {
  if (valuelen < 0) raise(MPI_ERR_ARG, "valuelen is {}, which is negative", valuelen);
  const std::optional<std::string_view> found = info.get(checked_key(front, key));
  flag = found ? 1 : 0;
  if (found) copy_text(*found, &value, valuelen);
}

void Info_get_string(const Front& front, Info& info, const char* key, int& buflen, char* value,
                     int& flag) {
  if (buflen < 0) raise(MPI_ERR_ARG, "buflen is {}, which is negative", buflen);
  if (buflen > 0 && !value) raise(MPI_ERR_ARG, "value is a null pointer");
  const std::optional<std::string_view> found = info.get(checked_key(front, key));
  flag = found ? 1 : 0;
  if (!found) return;
  if (buflen > 0) copy_text(*found, value, buflen - 1);
  buflen = static_cast<int>(found->size()) + 1;
}

void Info_get_valuelen(const Front& front, Info& info, const char* key, int& valuelen, int& flag) {
  const std::optional<std::string_view> found = info.get(checked_key(front, key));
  flag = found ? 1 : 0;
  if (found) valuelen = static_cast<int>(found->size());
}

void Info_get_nkeys(Info& info, int& nkeys) { nkeys = static_cast<int>(info.entries().size()); }

void Info_get_nthkey(const Front& front, Info& info, int n, char& key) {
  if (n < 0 || n >= std::ssize(info.entries()))
    raise(n < 0 ? MPI_ERR_ARG : MPI_ERR_INFO_KEY, "n is {}, but info has {} keys", n,
          info.entries().size());
  copy_text(info.nth_key(n), &key, front.max_info_key - 1);
}

}  // namespace api
}  // namespace plumb::mpi
