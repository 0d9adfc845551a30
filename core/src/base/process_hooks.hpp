#pragma once

// What the handling of exit and fork asks of the operating system. A port to another system
// implements these two functions, and process.cpp stays as it is.

namespace clferry::detail::process {

/// The circumstances in which an exit hook runs.
enum class ExitKind {
  /// The other threads run, and the exiting thread holds none of our locks.
  ordinary,
  /// A signal handler called `exit`, so the exiting thread may hold any lock, ours or the driver's.
  signal_handler,
  /// The system has ended the other threads, so nothing can be waited for and no thread can start.
  /// Windows does this before it runs a DLL's exit hooks.
  threads_ended,
};

/// For the thread that is running an exit hook.
[[nodiscard]] ExitKind exit_kind() noexcept;

/// Has these run at every later fork; any may be null. A system without `fork` does nothing.
void around_fork(void (*before)(), void (*in_parent)(), void (*in_child)()) noexcept;

}  // namespace clferry::detail::process
