#include "base/process_hooks.hpp"

#include <clferry/detail/process.hpp>

#include <pthread.h>
#include <unistd.h>
#include <unwind.h>

#include <atomic>
#include <cstdlib>

namespace clferry::detail::process {
namespace {

std::atomic<bool> watching_main_thread;

/// A thread's thread-local objects are destroyed before any static one, which makes this the only
/// hook that runs while the program's static buffers and the driver's compiler are all still whole.
struct MainThreadWatch {
  ~MainThreadWatch() { finish_work_at_exit(); }
};

}  // namespace

void watch_calling_thread() {
  if (watching_main_thread || exit_has_begun()) return;
  thread_local const bool is_main = gettid() == getpid();
  if (is_main) {
    thread_local const MainThreadWatch watch;
    watching_main_thread = true;
  }
}

void watch_exit() { at_program_exit(stop_threads_at_exit); }

void at_program_exit(void (*hook)()) { std::atexit(hook); }

bool other_threads_have_ended() noexcept { return false; }

bool is_in_signal_handler() noexcept {
  // The unwinder marks a frame that a signal interrupted. Asking it here, once, spares every entry
  // point the cost of blocking signals or of recording that it has been entered.
  int interrupted = 0;
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* found) {
        _Unwind_GetIPInfo(frame, static_cast<int*>(found));
        return *static_cast<int*>(found) != 0 ? _URC_END_OF_STACK : _URC_NO_REASON;
      },
      &interrupted);
  return interrupted != 0;
}

void around_fork(void (*before)(), void (*in_parent)(), void (*in_child)()) noexcept {
  pthread_atfork(before, in_parent, in_child);
}

}  // namespace clferry::detail::process
