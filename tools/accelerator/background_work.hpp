#pragma once

#include <clferry/detail/process.hpp>

namespace clferry::accelerator {

/// Stands for work on one of the layer's threads. Exit waits while any exists, so that such a
/// thread never meets a driver that has shut down: for two seconds, and for as long as any is under
/// way.
class BackgroundWork {
 public:
  BackgroundWork();
  BackgroundWork(const BackgroundWork&) = delete;
  BackgroundWork& operator=(const BackgroundWork&) = delete;
  ~BackgroundWork();

  /// From now on the work is sure to end by itself.
  void mark_under_way();

  /// Whether exit has waited so long that work which has not begun must be given up.
  [[nodiscard]] static bool must_give_up();

 private:
  bool is_under_way_ = false;
};

}  // namespace clferry::accelerator
