#include "base/process_hooks.hpp"

#include <pthread.h>
#include <unwind.h>

namespace clferry::detail::process {

ExitKind exit_kind() noexcept {
  // The unwinder marks a frame that a signal interrupted. Asking it here, once, spares every entry
  // point the cost of blocking signals or of recording that it has been entered.
  int interrupted = 0;
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* found) {
        _Unwind_GetIPInfo(frame, static_cast<int*>(found));
        return *static_cast<int*>(found) != 0 ? _URC_END_OF_STACK : _URC_NO_REASON;
      },
      &interrupted);
  return interrupted != 0 ? ExitKind::signal_handler : ExitKind::ordinary;
}

void around_fork(void (*before)(), void (*in_parent)(), void (*in_child)()) noexcept {
  pthread_atfork(before, in_parent, in_child);
}

}  // namespace clferry::detail::process
