#pragma once

#include <clferry/chunk.hpp>
#include <clferry/stream_spec.hpp>

#include "compute/launch_record.hpp"
#include "memory/driver_memory.hpp"
#include "plan/stream_plan.hpp"

#include <functional>
#include <span>
#include <vector>

namespace clferry::detail {

/// An input or an output: a range, or one of the two callbacks.
struct Port {
  bool is_output = false;
  std::size_t element_bytes = 1;
  std::span<std::byte> range = {};  ///< Never written if the port is an input.
  std::function<std::size_t(std::span<std::byte>)> fill = {};
  std::function<void(std::span<const std::byte>)> drain = {};
  /// Keeps a range of pinned memory from being reused.
  PinnedLease pinned = {};

  [[nodiscard]] bool is_callback() const { return fill || drain; }
};

/// A stream whose arguments have been checked.
struct StreamJob {
  std::vector<Port> ports;  ///< The inputs, then the outputs.
  std::size_t halo = 0;
  StreamPlan plan;
  std::function<cl_int(Chunk&, LaunchRecord&)> compute;
  std::function<void(const Progress&)> progress;
};

}  // namespace clferry::detail
