#pragma once

#include <sys/syscall.h>

#include <cstddef>

// What the redirector needs in place of the C library. A second copy of that library would slow
// the start of every process, and confuse tools that replace malloc.
namespace plumb::bare {

// Returns -errno on failure.
template <class A = long, class B = long, class C = long>
long system_call(long number, A a = 0, B b = 0, C c = 0, long d = 0) {
#if defined(__x86_64__)
  register long fourth asm("r10") = d;
  asm volatile("syscall"
               : "+a"(number)
               : "D"((long)a), "S"((long)b), "d"((long)c), "r"(fourth)
               : "rcx", "r11", "memory");
  return number;
#elif defined(__aarch64__)
  register long x8 asm("x8") = number;
  register long x0 asm("x0") = (long)a;
  register long x1 asm("x1") = (long)b;
  register long x2 asm("x2") = (long)c;
  register long x3 asm("x3") = d;
  asm volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3) : "memory");
  return x0;
#else
#error "Plumb supports x86-64 and aarch64"
#endif
}

// What follows `prefix` in `text`, or null if `text` does not start with it.
template <class Letter>
Letter* after(Letter* text, const char* prefix) {
  for (; *prefix; ++prefix, ++text)
    if (*text != *prefix) return nullptr;
  return text;
}

// What follows the last occurrence of `part`, or null. `text` may be null.
template <class Letter>
Letter* after_last(Letter* text, const char* part) {
  Letter* found = nullptr;
  for (; text && *text; ++text)
    if (Letter* rest = after(text, part)) found = rest;
  return found;
}

inline const char* base_name(const char* path) {
  const char* name = after_last(path, "/");
  return name ? name : path;
}

inline size_t number_at(const char* text) {
  size_t value = 0;
  for (; *text >= '0' && *text <= '9'; ++text) value = value * 10 + (*text - '0');
  return value;
}

// A string that is cut short when it is full.
struct Text {
  Text& clear() {
    letters[length = 0] = '\0';
    return *this;
  }
  Text& add(const char* text, const char* end = nullptr) {
    for (; text != end && *text && length + 1 < sizeof letters; ++text) letters[length++] = *text;
    letters[length] = '\0';
    return *this;
  }
  Text& add(size_t number) {
    if (number >= 10) add(number / 10);
    const char digit = static_cast<char>('0' + number % 10);
    return add(&digit, &digit + 1);
  }

  char letters[4096];
  size_t length;
};

}  // namespace plumb::bare
