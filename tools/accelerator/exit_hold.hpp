#pragma once

namespace clferry::accelerator {

/// Holds the process's exit back while it lives, so that a thread of the layer never meets a driver
/// that has shut down. Exit waits two seconds for it, and for as long as any hold is firm.
/// Make the first one after the first engine, so that it acts before the engine's exit handler.
class ExitHold {
 public:
  ExitHold();
  ExitHold(const ExitHold&) = delete;
  ExitHold& operator=(const ExitHold&) = delete;
  ~ExitHold();

  /// For work that is sure to end by itself.
  void make_firm();

  [[nodiscard]] static bool exiting();

  /// Whether exit has waited so long that what has not begun must be given up.
  [[nodiscard]] static bool overdue();

 private:
  bool firm_ = false;
};

}  // namespace clferry::accelerator
