#pragma once

#include <clferry/engine.hpp>

#include <functional>

namespace clferry::check {

/// Finds out whether copies run while a kernel does.
class OverlapProbe {
 public:
  /// Builds a kernel that keeps every compute unit busy without using memory.
  explicit OverlapProbe(const Engine& engine);

  /// Times a copy and a kernel of about the same length, apart and together, for about `seconds`.
  /// Returns the share of the shorter that was hidden, from 0 to 1. `check` runs after each copy,
  /// untimed. Throws `WrongBytes` if the kernel's result is wrong.
  [[nodiscard]] double measure(const std::function<Event()>& start_copy,
                               const std::function<void()>& check, double seconds);

 private:
  [[nodiscard]] Event start_kernel();
  void check_kernel() const;

  const Engine& engine_;
  std::size_t work_items_;
  Kernel kernel_;
  Buffer results_;
  cl_uint steps_ = 1024;
  cl_uint seed_ = 0;
};

}  // namespace clferry::check
