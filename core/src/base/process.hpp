#pragma once

// The two moments after which the driver must not be called: exit, and a fork.

#include <memory>
#include <utility>

namespace clferry::detail::process {

/// Something with threads that must be brought to rest before the process ends.
class Resident {
 public:
  /// Exit has begun and no static object is destroyed yet. Later calls must still work.
  virtual void settle() noexcept = 0;
  /// The driver is about to shut down.
  virtual void halt() noexcept = 0;

 protected:
  ~Resident() = default;
};

/// Call once the driver is loaded, so that our exit handler runs before the driver's.
void enrol(Resident& resident);
void withdraw(Resident& resident) noexcept;

/// Throws in a forked child and late in exit. Every entry point calls it before the driver.
void require_driver();

[[nodiscard]] bool exit_has_begun() noexcept;
[[nodiscard]] bool driver_is_gone() noexcept;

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
