#pragma once

// Converters from Fortran's arguments to C's. One that stands for a result is made as a temporary
// in the call, and its destructor writes to Fortran whatever the call has stored.

#include <array>
#include <string>
#include <vector>

#include "own_fortran.hpp"
#include "src/abi/common/languages.hpp"
#include "src/abi/fortran/handles.hpp"

namespace plumb::fortran {

inline void finish(MPI_Fint* ierror, int code) {
  if (ierror) *ierror = code;
}

inline mpi::CommShape shape_of(const MPI_Fint* comm) { return plumb_comm_shape(*comm); }

std::string without_trailing_blanks(const char* text, int length);
// Without blanks at either end.
std::string trimmed(const char* text, int length);
// Copies as much of `from` as fits, and fills the rest with blanks.
void store_padded(const char* from, char* text, int length);

std::vector<MPI_Aint> widened(const MPI_Fint* values, int count);

class Pinned {
 public:
  Pinned() = default;
  Pinned(const Pinned&) = delete;
  Pinned& operator=(const Pinned&) = delete;
};

// What a call does with an argument. One that updates it may leave it as it is.
enum class Access { read, write, update };

// What C is given for a handle that it only writes. No handle has this value.
template <class Type>
const auto unwritten = (typename Type::C)(intptr_t{-1});

template <class Type>
typename Type::C initial_handle(const MPI_Fint& target, Access access) {
  return access == Access::update ? Type::to_c(target) : unwritten<Type>;
}

// A handle that is only read may be a constant, so it is stored only if it has changed.
template <class Type>
void store_if_changed(typename Type::C handle, MPI_Fint& target, Access access) {
  if (handle == unwritten<Type>) return;
  const MPI_Fint value = Type::from_c(handle);
  if (access == Access::write || (value != -1 && value != target)) target = value;
}

template <class Type>
class HandleResult : Pinned {
 public:
  HandleResult(MPI_Fint* target, Access access)
      : target_(target), access_(access), handle_(initial_handle<Type>(*target, access)) {}
  ~HandleResult() { store_if_changed<Type>(handle_, *target_, access_); }
  operator typename Type::C *() { return &handle_; }

 private:
  MPI_Fint* target_;
  Access access_;
  typename Type::C handle_;
};

// A negative count makes an empty array, and the C function then reports it. Handles that are the
// same in both languages are used in place.
template <class Type>
class HandleArray : Pinned {
 public:
  using Handle = typename Type::C;

  HandleArray(MPI_Fint* target, int count, Access access)
      : target_(target), count_(std::is_same_v<Handle, MPI_Fint> ? 0 : count), access_(access) {
    if constexpr (std::is_same_v<Handle, MPI_Fint>) handles_ = target;
    if (count_ > static_cast<int>(few_.size())) {
      many_.resize(count);
      handles_ = many_.data();
    }
    for (int index = 0; index < count_; ++index)
      handles_[index] = initial_handle<Type>(target[index], access);
  }
  ~HandleArray() {
    for (int index = 0; index < count_; ++index)
      store_if_changed<Type>(handles_[index], target_[index], access_);
  }
  operator Handle*() { return handles_; }

 private:
  MPI_Fint* target_;
  int count_;
  Access access_;
  std::array<Handle, 32> few_;
  std::vector<Handle> many_;
  Handle* handles_ = few_.data();
};

// Fortran's statuses have C's layout, and are used in place if they also have its alignment.
class Statuses : Pinned {
 public:
  Statuses(MPI_Fint* target, int count) {
    if (is_ignored_status(target)) return;
    if (count > 0 && reinterpret_cast<uintptr_t>(target) % alignof(MPI_Status) != 0)
      copy_in(target, count);
    else
      statuses_ = reinterpret_cast<MPI_Status*>(target);
  }
  ~Statuses() {
    if (target_) copy_back();
  }
  operator MPI_Status*() { return statuses_; }

 private:
  void copy_in(MPI_Fint* target, int count);
  void copy_back();

  MPI_Status* statuses_ = MPI_STATUS_IGNORE;
  MPI_Fint* target_ = nullptr;
  std::vector<MPI_Status> copies_;
};

template <size_t limit>
class StringResult : Pinned {
 public:
  StringResult(char* target, int length) : target_(target), length_(length) {}
  ~StringResult() { store_padded(text_.data(), target_, length_); }
  operator char*() { return text_.data(); }

 private:
  char* target_;
  int length_;
  std::array<char, limit + 1> text_{};
};

class Index : Pinned {
 public:
  explicit Index(MPI_Fint* target) : target_(target) {}
  ~Index() { *target_ = index_ == MPI_UNDEFINED ? MPI_UNDEFINED : index_ + 1; }
  operator int*() { return &index_; }

 private:
  MPI_Fint* target_;
  int index_ = MPI_UNDEFINED;
};

// `count` is another result of the same call.
class Indices : Pinned {
 public:
  Indices(MPI_Fint* indices, MPI_Fint* count) : indices_(indices), count_(count) {
    *count = MPI_UNDEFINED;
  }
  ~Indices() {
    for (int place = 0; place < *count_; ++place) ++indices_[place];
  }
  operator int*() { return indices_; }

 private:
  MPI_Fint* indices_;
  const MPI_Fint* count_;
};

// MPI-1 keeps the low bits of an address, which is enough for the difference of two near ones.
class NarrowAddress : Pinned {
 public:
  explicit NarrowAddress(MPI_Fint* target) : target_(target) {}
  ~NarrowAddress() { *target_ = static_cast<MPI_Fint>(address_); }
  operator MPI_Aint*() { return &address_; }

 private:
  MPI_Fint* target_;
  MPI_Aint address_ = 0;
};

}  // namespace plumb::fortran
