#include "base/process.hpp"

#include <clferry/error.hpp>

#include "base/process_hooks.hpp"
#include "base/system.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <future>
#include <mutex>
#include <thread>
#include <vector>

namespace clferry::detail::process {
namespace {

/// How long each stage of exit may take in a signal handler. The code that the signal interrupted
/// never resumes, so a stage that needs one of its locks would wait for ever.
constexpr std::chrono::milliseconds kSignalExitTimeout{500};
/// How long the other threads then get to return from the driver call that they are in.
constexpr std::chrono::milliseconds kLastCallTimeout{20};
/// How long a fork waits for a mutex. The forking thread may hold it itself, in a signal handler.
constexpr std::chrono::seconds kForkLockTimeout{1};

std::atomic<bool> forked;
std::atomic<bool> exiting;
std::atomic<bool> halted;

struct ForkMutex {
  std::timed_mutex* mutex;
  bool is_held = false;
};

struct Registry {
  std::mutex exit_mutex;  ///< Guards the next two.
  std::vector<void (*)() noexcept> handlers;
  std::vector<ExitListener*> listeners;

  std::mutex fork_mutex;  ///< Guards the next, and is held across a fork.
  std::vector<ForkMutex> fork_mutexes;
};

// Never destroyed: static engines leave it in their own destructors.
Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

void tell_listeners(void (ExitListener::*message)() noexcept) {
  const std::lock_guard lock(registry().exit_mutex);
  for (ExitListener* listener : registry().listeners) (listener->*message)();
}

/// The first stage of exit, while the program's static objects still exist.
void finish_work() { tell_listeners(&ExitListener::finish_work); }

/// The second stage, just before the driver shuts down.
void stop_threads() {
  // The handlers run without the lock, because they may wait for threads that close engines.
  std::unique_lock lock(registry().exit_mutex);
  const auto handlers = registry().handlers;
  lock.unlock();
  for (const auto handler : handlers) handler();
  tell_listeners(&ExitListener::stop_threads);
}

/// Runs a stage on a new thread. The exiting thread must not call the driver itself, because its
/// thread-local objects, the driver's among them, have been destroyed.
void run_exit_stage(void (*stage)()) noexcept {
  exiting = true;
  if (driver_is_gone()) return;
  const bool is_interrupted = is_in_signal_handler();
  try {
    std::packaged_task<void()> task(stage);
    const std::future<void> done = task.get_future();
    std::thread thread([task = std::move(task)]() mutable {
      system::become_engine_thread("clferry-exit");
      task();
    });
    if (!is_interrupted || done.wait_for(kSignalExitTimeout) == std::future_status::ready)
      return thread.join();
    thread.detach();
  } catch (const std::exception&) {
    // No thread could start. The exiting thread is better than none, unless it may hold a lock.
    if (!is_interrupted) return stage();
  }
  halted = true;
  std::this_thread::sleep_for(kLastCallTimeout);
}

void watch_exit_once() { [[maybe_unused]] static const bool registered = (watch_exit(), true); }

void lock_for_fork() {
  registry().fork_mutex.lock();
  // ThreadSanitizer does not see a lock that is taken with a deadline on the steady clock.
  for (ForkMutex& entry : registry().fork_mutexes)
    entry.is_held =
        entry.mutex->try_lock_until(std::chrono::system_clock::now() + kForkLockTimeout);
}

void unlock_after_fork() {
  for (const ForkMutex& entry : registry().fork_mutexes) {
    if (entry.is_held) entry.mutex->unlock();
  }
  registry().fork_mutex.unlock();
}

}  // namespace

void finish_work_at_exit() noexcept { run_exit_stage(finish_work); }

void stop_threads_at_exit() noexcept {
  run_exit_stage(stop_threads);
  halted = true;
}

void add_exit_listener(ExitListener& listener) {
  watch_exit_once();
  const std::lock_guard lock(registry().exit_mutex);
  registry().listeners.push_back(&listener);
}

void remove_exit_listener(ExitListener& listener) noexcept {
  const std::lock_guard lock(registry().exit_mutex);
  std::erase(registry().listeners, &listener);
}

void at_exit(void (*handler)() noexcept) {
  watch_exit_once();
  const std::lock_guard lock(registry().exit_mutex);
  auto& handlers = registry().handlers;
  if (std::ranges::find(handlers, handler) == handlers.end()) handlers.push_back(handler);
}

void hold_across_fork(std::timed_mutex& mutex) {
  Registry& known = registry();
  [[maybe_unused]] static const bool registered =
      (around_fork(lock_for_fork, unlock_after_fork, unlock_after_fork), true);
  const std::lock_guard lock(known.fork_mutex);
  known.fork_mutexes.push_back({&mutex});
}

[[gnu::hot]] void require_driver() {
  if (forked) {
    throw Error(ErrorCode::forked,
                "OpenCL does not work in a child forked after its parent began to use it; fork "
                "before the first call, or exec a new program");
  }
  if (driver_is_gone()) {
    throw Error(ErrorCode::cancelled,
                "the process is exiting and the driver has shut down; finish the work before main "
                "returns");
  }
  // Only a fork after the first call harms the driver, so this hook is installed no earlier.
  [[maybe_unused]] static const bool watching_forks =
      (around_fork(nullptr, nullptr, [] { forked = true; }), true);
  watch_calling_thread();
}

bool exit_has_begun() noexcept { return exiting || other_threads_have_ended(); }

bool driver_is_gone() noexcept { return forked || halted || other_threads_have_ended(); }

void abandon(const void* object) noexcept {
  // No lock: in a forked child it could be held by a thread that is not there.
  struct Link {
    const void* object;
    Link* next;
  };
  static std::atomic<Link*> abandoned;
  if (auto* const link = new (std::nothrow) Link{object, nullptr})
    link->next = abandoned.exchange(link);
}

}  // namespace clferry::detail::process
