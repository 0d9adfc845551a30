#pragma once

#include <clferry/cl_header.hpp>
#include <clferry/export.hpp>
#include <clferry/route.hpp>

#include <chrono>
#include <memory>

namespace clferry {

namespace detail {
struct Access;
class EventState;
}  // namespace detail

/// A shared handle to a copy, a stream or a command. Complete means that the bytes have arrived.
/// Work proceeds whether or not anybody waits. Thread-safe, and may outlive its `Engine`.
///
/// The last handle's destructor waits while the work borrows the caller's memory or callback;
/// during unwinding it first cancels. An error that nobody waited for is logged.
class [[nodiscard]] CLFERRY_API Event {
 public:
  /// An event for no work: complete and successful.
  Event() = default;

  /// Spins briefly, then sleeps, until the work has ended. Throws, on every call, what went wrong
  /// or what a callback threw; the destination's contents are then unspecified, but nothing
  /// touches the caller's memory any more. Throws at once in a callback that the work waits for.
  void wait() const;

  /// As `wait()`, but gives up after `timeout` and returns false.
  [[nodiscard]] bool wait_for(std::chrono::nanoseconds timeout) const;
  /// The same for any duration, such as `0.5s`; `seconds::max()` is for ever.
  template <class Count, class Period>
  [[nodiscard]] bool wait_for(std::chrono::duration<Count, Period> timeout) const {
    using std::chrono::nanoseconds;
    constexpr std::chrono::years kForEver{100};  // Nanoseconds overflow after 292.
    const std::chrono::duration<double> seconds = timeout;
    if (seconds >= kForEver) return wait_for(nanoseconds::max());
    return wait_for(seconds.count() > 0 ? std::chrono::ceil<nanoseconds>(seconds) : nanoseconds{});
  }

  /// Whether the work has ended, well or badly, so that `wait()` would not block.
  [[nodiscard]] bool ready() const;

  /// Drops what has not reached the device yet, and returns at once. Unless the work finishes
  /// first, `wait()` throws `ErrorCode::cancelled`, as it does for work that waits for this.
  void cancel() const;

  /// An event for the caller's own wait lists, made on demand and owned by this `Event`. Throws if
  /// the work has already failed, and completes if it fails later, so that no queue hangs: only
  /// `wait()` proves success. Waiting on it from a queue shared with the engine never deadlocks.
  /// Null for a default-constructed `Event`.
  [[nodiscard]] cl_event native() const;

  /// The path that the work takes, and why. Final once the work has ended.
  [[nodiscard]] Route route() const;

 private:
  friend struct detail::Access;
  std::shared_ptr<detail::EventState> state_;
};

}  // namespace clferry
