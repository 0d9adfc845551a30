#pragma once

// What the engine itself needs for exit and fork, beyond <clferry/detail/process.hpp>.

#include <clferry/detail/process.hpp>

#include <memory>
#include <utility>

namespace clferry::detail::process {

/// Something with threads that must stop before the process ends. Both functions are called as the
/// handlers of `at_exit` are: on a new thread, and not in every kind of exit.
class ExitListener {
 public:
  /// Exit has begun and no static object is destroyed yet. Later calls must still work.
  virtual void finish_work() noexcept = 0;
  /// The driver is about to shut down.
  virtual void stop_threads() noexcept = 0;

 protected:
  ~ExitListener() = default;
};

/// Call once the driver is loaded, so that our exit handler runs before the driver's.
void add_exit_listener(ExitListener& listener);
void remove_exit_listener(ExitListener& listener) noexcept;

/// Leaks `object` on purpose, keeping it reachable so that leak checkers agree.
void abandon(const void* object) noexcept;

/// Deletes an owner of driver objects, unless the driver is gone.
struct GuardedDelete {
  template <class T>
  void operator()(T* object) const noexcept {
    if (object != nullptr && driver_is_gone()) {
      abandon(object);
    } else {
      delete object;
    }
  }
};

template <class T, class... Arguments>
std::shared_ptr<T> make_guarded(Arguments&&... arguments) {
  return {new T{std::forward<Arguments>(arguments)...}, GuardedDelete{}};
}

}  // namespace clferry::detail::process
