#pragma once

#include "own_abi.hpp"
#include "src/mpi/base/argument.hpp"
#include "src/mpi/entry/boundary.hpp"
#include "src/mpi/entry/entry.hpp"

// This folder is compiled once for each ABI, whose own_abi.hpp gives CHandle, to_core, from_core,
// to_integer, from_integer, CStatus, store, load and `front`. Here are the converters that
// generated entry points put around their arguments. One that stands for a result is a temporary of
// the call, and its destructor gives the application whatever the core has stored, also after a
// failure.
namespace plumb::abi {

template <const mpi::ConstantSet& set>
int constant_to_core(int number) {
  // Ranks and tags mostly name no constant, and then need one test.
  constexpr bool are_negative = [] {
    for (int place = set.first; place < set.first + set.count; ++place)
      if (values[place].number >= 0) return false;
    return true;
  }();
  if (are_negative && number >= 0) [[likely]]
    return number;
  return front.to_core(set, number);
}

template <class T>
T* buffer_to_core(T* address) {
  if constexpr (numbers.in_place == 1) return address;
  return mpi::Front::is(address, numbers.in_place) ? reinterpret_cast<T*>(1) : address;
}

// What the converters of results share. The core takes one as T&, which refuses a null pointer, or
// as T*.
template <class T, class Target>
class Result {
 public:
  Result(const Result&) = delete;
  Result& operator=(const Result&) = delete;

  operator T*() { return target_ ? &value_ : nullptr; }
  operator T&() {
    if (!target_) [[unlikely]]
      mpi::reject_null(name_);
    return value_;
  }

 protected:
  Result(Target* target, const char* name, T value) : target_(target), name_(name), value_(value) {}
  ~Result() = default;

  Target* target_;
  const char* name_;
  T value_;
};

template <Kind kind>
struct HandleResult : Result<mpi::Handle<kind>, CHandle<kind>> {
  HandleResult(CHandle<kind>* target, const char* name) : HandleResult::Result(target, name, {}) {}
  ~HandleResult() {
    if (this->value_.slot) *this->target_ = from_core(this->value_);
  }
};

// The application's handle may be a constant, so it is stored only if it has changed.
template <Kind kind>
class HandleUpdate : public Result<mpi::Handle<kind>, CHandle<kind>> {
 public:
  HandleUpdate(CHandle<kind>* target, const char* name)
      : HandleUpdate::Result(target, name, target ? to_core<kind>(*target) : mpi::Handle<kind>()) {}
  ~HandleUpdate() {
    if (this->value_ != given_) *this->target_ = from_core(this->value_);
  }

 private:
  mpi::Handle<kind> given_ = this->value_;
};

// No result of the core's has this value.
inline constexpr int unwritten = mpi::first_constant - 1;

struct ConstantResult : Result<int, int> {
  ConstantResult(int* target, const char* name) : Result(target, name, unwritten) {}
  // For one that is also read.
  ConstantResult(int* target, const char* name, mpi::ConstantSet set)
      : Result(target, name, target ? front.to_core(set, *target) : unwritten) {}
  ~ConstantResult() {
    if (value_ != unwritten) *target_ = front.from_core(value_);
  }
};

class BitsResult : public Result<int, int> {
 public:
  BitsResult(mpi::ConstantSet set, int* target, const char* name)
      : Result(target, name, unwritten), set_(set) {}
  ~BitsResult() {
    if (value_ != unwritten) *target_ = front.bits_from_core(set_, value_);
  }

 private:
  mpi::ConstantSet set_;
};

// A count for a classic form, which gives MPI_UNDEFINED for one that no int can hold.
struct NarrowResult : Result<int64_t, int> {
  NarrowResult(int* target, const char* name, bool is_read)
      : Result(target, name, is_read && target ? *target : INT64_MIN) {}
  ~NarrowResult() {
    if (value_ != INT64_MIN)
      *target_ = value_ > INT_MAX ? mpi::MPI_UNDEFINED : static_cast<int>(value_);
  }
};

// Null for MPI_STATUS_IGNORE.
template <class Status>
Status* unless_ignored(Status* status) {
  return mpi::Front::is(status, numbers.status_ignore) ? nullptr : status;
}

class StatusResult {
 public:
  explicit StatusResult(CStatus* target) : target_(unless_ignored(target)) {
    value_.source = unwritten;
  }
  StatusResult(const StatusResult&) = delete;
  ~StatusResult() {
    if (value_.source != unwritten) store(value_, *target_);
  }
  operator mpi::Status*() { return target_ ? &value_ : nullptr; }

 private:
  CStatus* target_;
  // The core writes all of it or nothing.
  union {
    mpi::Status value_;
  };
};

// Only the bytes and whether it was cancelled. The application may never have set the rest.
inline mpi::Status load_outcome(CStatus status) {
  status.source = status.tag = 0;
  return load(status);
}

struct StatusUpdate : Result<mpi::Status, CStatus> {
  StatusUpdate(CStatus* target, const char* name)
      : Result(unless_ignored(target), name,
               unless_ignored(target) ? load_outcome(*target) : mpi::Status()) {}
  ~StatusUpdate() {
    if (!target_) return;
    const CStatus before = *target_;
    store(value_, *target_);
    target_->source = before.source;
    target_->tag = before.tag;
  }
};

template <class Status>
mpi::PointerArgument<Status> raw_status(Status* status, const char* name) {
  return {unless_ignored(status), name};
}

inline mpi::Status given_status(const CStatus* status, const char* name) {
  return load_outcome(raw_status(status, name));
}

template <Kind kind>
inline constexpr typename mpi::HandleList<kind>::Access list_access{
    [](const void* first, size_t index) {
      return to_core<kind>(static_cast<const CHandle<kind>*>(first)[index]);
    },
    [](void* first, size_t index, mpi::Handle<kind> handle) {
      static_cast<CHandle<kind>*>(first)[index] = from_core(handle);
    }};

template <Kind kind>
mpi::HandleList<kind> list_of(const CHandle<kind>* first) {
  return {first, &list_access<kind>};
}

// The two views of src/mpi/request/completion.hpp.
class Requests {
 public:
  using Own = CHandle<Kind::request>;
  explicit Requests(const Own* first) : first_(const_cast<Own*>(first)) {}

  explicit operator bool() const { return first_ != nullptr; }
  Requests operator+(int count) const { return Requests(first_ + count); }
  mpi::RequestHandle operator[](int index) const { return to_core<Kind::request>(first_[index]); }
  bool is_null(int index) const { return first_[index] == null_request; }
  void clear(int index) const { first_[index] = null_request; }
  mpi::HandleList<Kind::request> list() const { return list_of<Kind::request>(first_); }

 private:
  Own* first_;
};

class Statuses {
 public:
  explicit Statuses(CStatus* first) : first_(unless_ignored(first)) {}

  explicit operator bool() const { return first_ != nullptr; }
  void store(int index, const mpi::Status& status) const { abi::store(status, first_[index]); }
  void set_error(int index, int code) const { first_[index].error = front.from_core(code); }

 private:
  CStatus* first_;
};

template <Kind kind>
mpi::Handle<kind> given_handle(CHandle<kind> handle) {
  return to_core<kind>(handle);
}

template <Kind kind>
mpi::Handle<kind> given_handle(const CHandle<kind>* handle) {
  return handle ? to_core<kind>(*handle) : mpi::Handle<kind>();
}

// Not inline, or the usual path would keep its results at hand.
template <Kind kind, class Given>
[[gnu::noinline]] uint32_t shard_of_given(Given handle) {
  return shard_of(given_handle<kind>(handle));
}

template <Kind kind, class Given>
[[gnu::cold, gnu::noinline]] mpi::Owner owner_of(Given handle) {
  return {kind, given_handle<kind>(handle).slot};
}

}  // namespace plumb::abi
