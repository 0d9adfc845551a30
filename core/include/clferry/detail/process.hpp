#pragma once

// Exit and fork, for the libraries that are built on libclferry. Not part of the interface.
//
// libclferry alone installs the hooks, so that everything in the process stops in one order: first
// the handlers given to `at_exit`, then the engines, then the driver.

#include <clferry/export.hpp>

#include <mutex>

namespace clferry::detail::process {

/// Has `handler` run at exit while the engines and the driver still work. Call this once the driver
/// is loaded, for instance after opening an engine. A handler that is given again still runs once.
///
/// The handler runs on a new thread, which the exiting thread waits for. It must be safe to leave
/// out or to abandon: it does not run where the other threads are gone (in a forked child, and at
/// some exits on Windows), and an `exit` in a signal handler waits only half a second.
CLFERRY_API void at_exit(void (*handler)() noexcept);

/// Has every later `fork` hold `mutex`, so that the child finds it unlocked and its data whole. The
/// mutex must never be destroyed. A fork that cannot get it within a second goes on without it.
CLFERRY_API void hold_across_fork(std::timed_mutex& mutex);

/// Whether `exit` has been called, or `main` has returned.
[[nodiscard]] CLFERRY_API bool exit_has_begun() noexcept;

/// True in a forked child, and once the engines have stopped at exit. Nothing may call the driver
/// then, so its objects are left to leak.
[[nodiscard]] CLFERRY_API bool driver_is_gone() noexcept;

/// Throws an `Error` that gives the reason if `driver_is_gone()`. Every entry point calls this
/// before it calls the driver.
CLFERRY_API void require_driver();

}  // namespace clferry::detail::process
