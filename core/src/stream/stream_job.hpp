#pragma once

#include <clferry/chunk.hpp>
#include <clferry/stream_spec.hpp>

#include "compute/launch_record.hpp"
#include "plan/stream_plan.hpp"
#include "stream/port.hpp"

#include <functional>
#include <vector>

namespace clferry::detail {

/// A stream whose arguments have been checked.
struct StreamJob {
  std::vector<Port> ports;  ///< The inputs, then the outputs.
  std::size_t halo = 0;
  bool waits = false;  ///< For other work, which may write its input files.
  StreamPlan plan;
  std::function<cl_int(Chunk&, LaunchRecord&)> compute;
  std::function<void(const Progress&)> progress;
};

}  // namespace clferry::detail
