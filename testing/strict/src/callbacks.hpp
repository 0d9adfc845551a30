#pragma once

#include <functional>
#include <map>

#include "driver.hpp"

namespace clferry::strict {

/// Runs the program's callbacks late and out of order, on a thread of their own.
class Callbacks {
 public:
  /// `callback` runs without the mutex and is destroyed with it.
  void post(std::function<void()> callback);
  /// Returns when none is left to run, or they are being withheld.
  void drain();
  void settings_changed() { signal_.notify_all(); }
  /// Reports the call in progress, which blocks, if it comes from a callback.
  static void forbid_inside();

 private:
  [[noreturn]] void deliver_forever();

  std::multimap<Clock::time_point, std::function<void()>> due_;
  std::condition_variable signal_;
  bool started_ = false;
  bool delivering_ = false;
};

Callbacks& callbacks();

}  // namespace clferry::strict
