#pragma once

#include "harness/data.hpp"

#include <clferry/engine.hpp>

#include <CL/cl.h>

#include <cstddef>
#include <functional>

namespace clferry::bench {

/// A kernel of any length with a result that is quick to check: it takes each word `rounds` steps
/// along a linear congruential sequence. One round is as light as a kernel gets.
class Workload {
 public:
  explicit Workload(const Engine& engine);

  /// Sets the rounds so that `run`, which launches this kernel and waits, takes about `seconds`.
  void calibrate(double seconds, const std::function<void()>& run);

  /// What the kernel does to a word.
  [[nodiscard]] Transform transform() const;

  [[nodiscard]] cl_int launch(const Chunk& chunk) const;

  /// Enqueues it on `bytes` at `position` of both buffers.
  void enqueue(cl_command_queue queue, cl_mem in, cl_mem out, std::size_t position,
               std::size_t bytes, std::span<const cl_event> after = {},
               cl_event* done = nullptr) const;

 private:
  Kernel kernel_;
  cl_uint rounds_ = 1;
};

}  // namespace clferry::bench
