#pragma once

#include "base/clock.hpp"

#include <memory>
#include <mutex>

namespace clferry::detail {

/// A condition variable that honours timeouts below a millisecond, which the standard library's on
/// Windows does not. Each system's file implements it.
class ConditionVariable {
 public:
  ConditionVariable();
  ~ConditionVariable();

  void notify_all() noexcept;

  /// May return early without a reason. `Clock::time_point::max()` is no deadline.
  void wait_until(std::unique_lock<std::mutex>& lock, Clock::time_point deadline);

  /// Returns `holds()` as soon as it is true or `deadline` has passed.
  template <class Predicate>
  bool wait_until(std::unique_lock<std::mutex>& lock, Clock::time_point deadline,
                  const Predicate& holds) {
    while (!holds()) {
      if (Clock::now() >= deadline) return false;
      wait_until(lock, deadline);
    }
    return true;
  }

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace clferry::detail
