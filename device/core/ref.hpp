#pragma once

#include <cstdint>
#include <utility>

namespace plumb {

// Base of objects owned through Ref. Counts are plain: the device's lock guards them.
class Counted {
 public:
  Counted() = default;
  Counted(const Counted&) = delete;
  Counted& operator=(const Counted&) = delete;
  uint32_t owners() const { return owners_; }

 protected:
  virtual ~Counted() = default;

 private:
  template <class T>
  friend class Ref;
  friend class SharedCount;
  mutable uint32_t owners_ = 0;
};

// Shared ownership of a Counted object. The count is intrusive, so a Ref can be made from any
// reference to an object that another Ref owns.
template <class T>
class Ref {
 public:
  Ref() = default;
  Ref(std::nullptr_t) {}
  Ref(T& object) : Ref(&object) {}
  explicit Ref(T* object) : object_(object) {
    if (object_) ++counted()->owners_;
  }
  Ref(const Ref& other) : Ref(other.object_) {}
  Ref(Ref&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  template <class U>
  Ref(const Ref<U>& other) : Ref(other.get()) {}
  Ref& operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Ref() {
    if (object_ && --counted()->owners_ == 0) destroy(counted());
  }

  // For an owner that can store only a raw pointer: `adopt` undoes `disown`.
  T* disown() { return std::exchange(object_, nullptr); }
  static Ref adopt(T* object) {
    Ref owner;
    owner.object_ = object;
    return owner;
  }

  T* get() const { return object_; }
  T& operator*() const { return *object_; }
  T* operator->() const { return object_; }
  explicit operator bool() const { return object_ != nullptr; }
  bool operator==(const Ref& other) const = default;

 private:
  const Counted* counted() const { return object_; }
  [[gnu::noinline]] static void destroy(const Counted* object) { delete object; }
  T* object_ = nullptr;
};

// Ownership for threads that each hold only a shard's lock, and so must count atomically among
// themselves. They never run beside a thread that counts plainly.
class SharedCount {
 public:
  static void add(const Counted& object) {
    __atomic_add_fetch(&object.owners_, 1, __ATOMIC_RELAXED);
  }
  // False if the caller is the last owner, and still one.
  static bool remove_unless_last(const Counted& object) {
    uint32_t owners = __atomic_load_n(&object.owners_, __ATOMIC_RELAXED);
    while (owners != 1)
      if (__atomic_compare_exchange_n(&object.owners_, &owners, owners - 1, true, __ATOMIC_RELAXED,
                                      __ATOMIC_RELAXED))
        return true;
    return false;
  }
};

template <class T, class... Args>
Ref<T> make_ref(Args&&... args) {
  return Ref<T>(new T(std::forward<Args>(args)...));
}

}  // namespace plumb
