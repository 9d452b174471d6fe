#pragma once

namespace plumb {

// Whether `rep movsb`, which the C library uses for long copies and the kernel for all between
// processes, keeps up with a vector loop. On AMD's processors it measured slower, and five times
// slower for addresses that are not aligned alike.
inline bool string_moves_are_quick() {
#if defined(__x86_64__)
  return !__builtin_cpu_is("amd");
#else
  return true;
#endif
}

inline void relax_processor() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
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
