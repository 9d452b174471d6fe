#pragma once

#include <sched.h>
#include <sys/syscall.h>

namespace plumb {

// Whether `rep movsb`, which the C library uses for long copies and the kernel for all between
// processes, keeps up with a vector loop. Some processors take five times as long for addresses
// that are not aligned alike. It is measured once, in about 20 microseconds.
bool string_moves_are_quick();

// Whether a copy between processes costs little more than one within a process. Where it takes long
// to pin each page, two copies through shared memory are faster. It is measured once, in about 200
// microseconds.
bool kernel_copies_are_quick();

inline void relax_processor() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

// Inline, since the C library's page would be one more miss in the TLB on return.
inline void yield_processor() {
#if defined(__x86_64__)
  long number = SYS_sched_yield;
  asm volatile("syscall" : "+a"(number) : : "rcx", "r11", "memory");
#else
  sched_yield();
#endif
}

inline void prefetch_for_writing(const void* line) {
#if defined(__x86_64__)
  // The builtin gives a plain prefetch unless the whole build asks for a newer processor.
  asm("prefetchw %0" : : "m"(*static_cast<const char*>(line)));
#else
  __builtin_prefetch(line, 1);
#endif
}

}  // namespace plumb
