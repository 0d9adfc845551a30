#pragma once

// What the handling of exit and fork asks of the operating system. Each system has a file that
// implements this, and process.cpp is the same for all.

namespace clferry::detail::process {

/// The two stages of exit, from process.cpp, which the system's hooks call in this order. The first
/// finishes the work in flight. The second stops the threads, before the driver shuts down.
void finish_work_at_exit() noexcept;
void stop_threads_at_exit() noexcept;

/// Called by every entry point, for a system whose earliest hook belongs to one thread.
void watch_calling_thread();

/// Installs the other hooks. Called once, after the driver has been loaded.
void watch_exit();

/// As `std::atexit` in the program itself: the other threads still run when `hook` does. On Windows
/// that cannot be had in every program, so `hook` must look at `other_threads_have_ended`.
void at_program_exit(void (*hook)());

/// Whether the system has ended all other threads, so that nothing can be waited for and no thread
/// can start. Windows does this before it runs the destructors and exit hooks of any DLL.
[[nodiscard]] bool other_threads_have_ended() noexcept;

/// Whether the calling thread is in a signal handler, and so may hold any lock, ours or the
/// driver's.
[[nodiscard]] bool is_in_signal_handler() noexcept;

/// Has these run at every later fork; any may be null. A system without `fork` does nothing.
void around_fork(void (*before)(), void (*in_parent)(), void (*in_child)()) noexcept;

}  // namespace clferry::detail::process
