#pragma once

// For the tests of `exit` in a signal handler, on Linux.

#include <dlfcn.h>
#include <execinfo.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>

namespace clferry::test {

/// Whether the calling thread has a frame of the allocator or of a driver on its stack.
inline bool is_in_allocator_or_driver() {
  const auto has_any = [](const char* name, std::initializer_list<const char*> parts) {
    return name != nullptr && std::any_of(parts.begin(), parts.end(), [&](const char* part) {
             return std::strstr(name, part) != nullptr;
           });
  };
  std::array<void*, 128> frames = {};
  const int count = backtrace(frames.data(), frames.size());
  return std::any_of(frames.begin(), frames.begin() + count, [&](void* frame) {
    Dl_info info = {};
    return dladdr(frame, &info) != 0 &&
           (has_any(info.dli_fname, {"clferry_strict", "libpocl", "libintelocl", "libRusticl"}) ||
            has_any(info.dli_sname,
                    {"malloc", "calloc", "realloc", "memalign", "free", "_Zn", "_Zd"}));
  });
}

/// Runs `handler` in a signal handler, after about this long. Any program would hang if it called
/// `exit` inside `malloc` or the driver, so a signal that arrives there is sent again.
inline void interrupt_after(useconds_t microseconds, void (*handler)(int)) {
  static void (*wanted)(int) = nullptr;
  wanted = handler;
  is_in_allocator_or_driver();  // The first `backtrace` allocates.
  // NOLINTBEGIN(bugprone-signal-handler): the programs that this stands for do worse
  std::signal(SIGALRM, [](int number) {
    if (is_in_allocator_or_driver()) {
      ualarm(1000, 0);
    } else {
      wanted(number);
    }
  });
  // NOLINTEND(bugprone-signal-handler)
  ualarm(microseconds, 0);
}

}  // namespace clferry::test
